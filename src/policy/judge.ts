import { quoted } from './blind-spots.ts';
import { ruleToSave, savedRuleCovers } from './saved-rule.ts';
import { pathsChangedBy, secretRiskOf, riskOfWriting, possibleRiskOf, risksOf, type PathContext } from './warnings.ts';
import { hasUnsafeOption } from './read-only.ts';
import type { SimpleCommand, Analysis } from './analysis.ts';
import { isExactly, matchesLoosely, startsWithRule, ruleText, wordsOf, type Rule } from './rule.ts';

const MAX_REASONS = 6;

export interface Policy {
  /** From the settings. */
  allow: Rule[];
  /** From answers of "always". */
  saved: Rule[];
  deny: Rule[];
  /** False under `--no-confirm` and `--sandbox`. */
  confirms: boolean;
  paths: PathContext;
}

/** `plan` is a `run:` or `check:` of a plan file; `model` includes the checks that a model wrote. */
export type Origin = 'model' | 'user' | 'plan';

export interface Judgement {
  ruling: 'allow' | 'ask' | 'deny';
  deniedBy?: string;
  warnings?: string[];
  notes?: string[];
  /** The rules that would let it run unasked from now on. */
  always?: string[];
}

function reasons(found: (string | false | undefined)[]): string[] {
  const distinct = [...new Set(found)].filter((reason) => typeof reason === 'string');
  const more = distinct.splice(MAX_REASONS).length;
  return more ? [...distinct, `and ${more} more`] : distinct;
}

function warningsAbout(part: SimpleCommand, paths: PathContext): string[] {
  return [
    ...risksOf(part),
    ...pathsChangedBy(part).map((path) => riskOfWriting(path, part.cds, paths)),
    ...part.words.slice(1).map((word) => secretRiskOf(word, part.cds, paths)),
  ].filter((warning) => warning !== undefined);
}

/** A command with a warning is allowed only by a rule in the settings that matches every word of it. */
function isAllowed(part: SimpleCommand, { allow, saved, paths }: Policy): boolean {
  const words = wordsOf(part);
  if (part.isTransparent || allow.some((rule) => isExactly(words, rule))) return true;
  if (possibleRiskOf(part) || warningsAbout(part, paths).length) return false;
  if (saved.some((rule) => savedRuleCovers(rule, part))) return true;
  return !hasUnsafeOption(part.words) && allow.some((rule) => startsWithRule(words, rule));
}

function denyRuleFor({ parts }: Analysis, deny: Rule[], match: 'yes' | 'maybe'): string | undefined {
  const rule = deny.find((candidate) => parts.some(({ words }) => matchesLoosely(words, candidate) === match));
  return rule && ruleText(rule);
}

function rulesToSave(unallowed: SimpleCommand[]): string[] | undefined {
  const rules = unallowed.map(ruleToSave);
  return rules.every((rule) => rule !== undefined) ? [...new Set(rules.map(ruleText))] : undefined;
}

/**
 * Decides whether a command runs, asks or is refused, and gathers what its question should say. With any
 * `known` warning, it asks whatever the rules allow.
 */
export function judge(analysis: Analysis, origin: Origin, policy: Policy, known: string[] = []): Judgement {
  const { parts, outputs, inputs, blindSpots } = analysis;
  const { paths, deny } = policy;
  const deniedBy = denyRuleFor(analysis, deny, 'yes');
  if (deniedBy && origin === 'model') return { ruling: 'deny', deniedBy };
  const possibleDenial = deniedBy ? undefined : denyRuleFor(analysis, deny, 'maybe');
  const mayHideDenied = deny.length > 0 && blindSpots.some(({ hidesCommands }) => hidesCommands);
  const meetsDenyRules = Boolean(deniedBy ?? possibleDenial) || mayHideDenied;
  if (!meetsDenyRules && !known.length && (origin === 'user' || !policy.confirms)) return { ruling: 'allow' };

  const unallowed = parts.filter((part) => !isAllowed(part, policy));
  const secretInputs = inputs.flatMap(({ file, cds }) => secretRiskOf(file, cds, paths) ?? []);
  const mustAsk =
    meetsDenyRules || known.length > 0 || outputs.length > 0 || blindSpots.length > 0 || secretInputs.length > 0;
  if (!unallowed.length && !mustAsk) return { ruling: 'allow' };

  const warnings = reasons([
    ...known,
    deniedBy && `matches the deny rule ${quoted(deniedBy)}`,
    ...parts.flatMap((part) => warningsAbout(part, paths)),
    ...outputs.map(({ file, cds }) => riskOfWriting(file, cds, paths)),
    ...secretInputs,
  ]);
  const possibleRisks = unallowed.flatMap((part) => (risksOf(part).length ? [] : (possibleRiskOf(part) ?? [])));
  const notes = reasons([
    ...blindSpots.map(({ reason }) => `Can't be checked: ${reason}.`),
    ...possibleRisks.map((risk) => `Can't be checked: with some arguments, it ${risk}.`),
    possibleDenial && `It may match the deny rule ${quoted(possibleDenial)}.`,
    mayHideDenied && 'It may hide a command that a deny rule forbids.',
    !unallowed.length &&
      parts.length > 0 &&
      outputs[0] &&
      `No rule covers its writing to ${quoted(outputs[0].file.text)}.`,
  ]);
  const canSave = !mustAsk && !warnings.length && !possibleRisks.length;
  return { ruling: 'ask', deniedBy, warnings, notes, always: canSave ? rulesToSave(unallowed) : undefined };
}
