import { quoted } from './doubts.ts';
import { narrowRuleFor } from './narrow-rule.ts';
import { pathsChangedBy, riskOfNaming, riskOfWriting, type Surroundings } from './paths.ts';
import { escapes } from './readers.ts';
import type { Part, Reading } from './reading.ts';
import { possibleRiskOf, risksOf } from './risks.ts';
import { begins, resembles, ruleText, wordsOf, type Rule } from './rule.ts';

const MOST_REASONS = 6;

export interface Policy {
  /** From the settings. */
  allow: Rule[];
  /** From answers of "always". */
  saved: Rule[];
  deny: Rule[];
  /** False under `--no-confirm` and `--sandbox`. */
  confirms: boolean;
  around: Surroundings;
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
  const more = distinct.splice(MOST_REASONS).length;
  return more ? [...distinct, `and ${more} more`] : distinct;
}

function warningsAbout(part: Part, around: Surroundings): string[] {
  return [
    ...risksOf(part),
    ...pathsChangedBy(part).map((path) => riskOfWriting(path, part.moves, around)),
    ...part.words.slice(1).map((word) => riskOfNaming(word, part.moves, around)),
  ].filter((warning) => warning !== undefined);
}

/** A warned part is covered only by a rule in the settings that spells out the whole of it. */
function isAllowed(part: Part, { allow, saved, around }: Policy): boolean {
  const words = wordsOf(part);
  const spellsOut = (rule: Rule): boolean => rule.length === words.length && begins(words, rule);
  if (part.isTransparent || allow.some(spellsOut)) return true;
  if (possibleRiskOf(part) || warningsAbout(part, around).length) return false;
  return escapes(part.words) ? saved.some(spellsOut) : [...allow, ...saved].some((rule) => begins(words, rule));
}

function denyRuleFor({ parts }: Reading, deny: Rule[], likeness: 'yes' | 'maybe'): string | undefined {
  const rule = deny.find((candidate) => parts.some(({ words }) => resembles(words, candidate) === likeness));
  return rule && ruleText(rule);
}

function rulesToSave(unallowed: Part[]): string[] | undefined {
  const rules = unallowed.map(narrowRuleFor);
  return rules.every((rule) => rule !== undefined) ? [...new Set(rules.map(ruleText))] : undefined;
}

/** Decides whether a command runs, asks or is refused, and gathers what its question should say. */
export function judge(reading: Reading, origin: Origin, policy: Policy): Judgement {
  const { parts, outputs, inputs, doubts } = reading;
  const { around, deny } = policy;
  const deniedBy = denyRuleFor(reading, deny, 'yes');
  if (deniedBy && origin === 'model') return { ruling: 'deny', deniedBy };
  const nearRule = deniedBy ? undefined : denyRuleFor(reading, deny, 'maybe');
  const mayHideDenied = deny.length > 0 && doubts.some(({ hidesCommands }) => hidesCommands);
  const meetsDenyRules = Boolean(deniedBy ?? nearRule) || mayHideDenied;
  if (!meetsDenyRules && (origin === 'user' || !policy.confirms)) return { ruling: 'allow' };

  const unallowed = parts.filter((part) => !isAllowed(part, policy));
  const secretInputs = inputs.flatMap(({ file, moves }) => riskOfNaming(file, moves, around) ?? []);
  const isBeyondRules = meetsDenyRules || outputs.length > 0 || doubts.length > 0 || secretInputs.length > 0;
  if (!unallowed.length && !isBeyondRules) return { ruling: 'allow' };

  const warnings = reasons([
    deniedBy && `matches the deny rule ${quoted(deniedBy)}`,
    ...parts.flatMap((part) => warningsAbout(part, around)),
    ...outputs.map(({ file, moves }) => riskOfWriting(file, moves, around)),
    ...secretInputs,
  ]);
  const possibleRisks = unallowed.flatMap((part) => (risksOf(part).length ? [] : (possibleRiskOf(part) ?? [])));
  const notes = reasons([
    ...doubts.map(({ reason }) => `Can't be checked: ${reason}.`),
    ...possibleRisks.map((risk) => `Can't be checked: with some arguments, it ${risk}.`),
    nearRule && `It may match the deny rule ${quoted(nearRule)}.`,
    mayHideDenied && 'It may hide a command that a deny rule forbids.',
    !unallowed.length &&
      parts.length > 0 &&
      outputs[0] &&
      `No rule covers its writing to ${quoted(outputs[0].file.text)}.`,
  ]);
  const canSave = !isBeyondRules && !warnings.length && !possibleRisks.length;
  return { ruling: 'ask', deniedBy, warnings, notes, always: canSave ? rulesToSave(unallowed) : undefined };
}
