// What a step says of itself besides `run:` and `check:`. Plans also hold notes such as "After: the page loads", so a
// key counts only if its value has the key's form.
import type { Choice } from '../model.ts';
import { globFault } from '../../text/glob.ts';
import { quotedCommand, type Label } from './labels.ts';
import { commandThatPasses, isLikeCommand, namesFile } from './stated-checks.ts';
import { runsNothing, syntaxErrorIn, withoutPrompt } from './shell.ts';

export interface AfterField {
  key: 'after';
  line: number;
  ids: string[];
  /** A mistake in it refuses the plan. Otherwise it makes `note` of it. */
  isStrict: boolean;
  note: string;
}

/** A check in another tool's spelling. */
export interface FileCheck {
  key: 'file check';
  line: number;
  command: string;
  mustFail: boolean;
}

export interface ChoiceField {
  key: 'choice';
  line: number;
  choice: Choice;
}

export type Field =
  | AfterField
  | FileCheck
  | ChoiceField
  | { key: 'manual'; line: number }
  | { key: 'changes'; line: number; globs: string[] };

const ID = /^\d+(?:\.\d+)?$/;
const LIKE_IDS = /^(?:steps?|tasks?|and|[#T\d\s.,;&–-])+$/i;
/** Braces and backticks may hold commas and spaces. */
const LIST_ITEM = /`[^`]+`|(?:\{[^{}]*\}|[^\s,])+/g;
const LIKE_PATH = /[/*]|\.\w|^(?:\w+file|tests?|specs?|__\w+__)$/;

function afterField({ value, isLowerCase }: Label, line: number, note: string): Field | string | undefined {
  const plain = value.replaceAll('`', '').replace(/\.$/, '');
  const ids = plain.split(/[\s,]+/).filter((word) => word && word !== 'and');
  const field = { key: 'after', line, isStrict: isLowerCase, note } as const;
  if (/^none$/i.test(plain)) return { ...field, ids: [] };
  if (ids.length && ids.every((id) => ID.test(id))) return { ...field, ids };
  const isSlip = /\d/.test(plain) ? isLowerCase || LIKE_IDS.test(plain) : isLowerCase && !plain;
  return isSlip ? 'this is read as a note. To give an order, write ids, as in "after: 1, 2.3", or "none".' : undefined;
}

function changesField({ value, isLowerCase }: Label, line: number): Field | string | undefined {
  const words = (value.match(LIST_ITEM) ?? []).filter((word) => word !== 'and');
  const paths = words.filter((word) => LIKE_PATH.test(word) || (isLowerCase && /^`.+`$/.test(word)));
  if (!words.length || paths.length < words.length) {
    const isSlip = isLowerCase && (paths.length > 0 || words.length < 2) && !/^none\.?$/i.test(value);
    return isSlip ? 'this is read as a note. To allow changes, write only paths, as in "changes: test/**".' : undefined;
  }
  const globs = paths.map((path) => path.replace(/^([`"'])(.+)\1$/, '$2').replace(/^\.\//, ''));
  const bad = globs.find(globFault);
  return bad ? `"${bad}" ${globFault(bad)}, so this is read as a note.` : { key: 'changes', line, globs };
}

function choiceField(key: Choice['key'], { value, isLowerCase }: Label, line: number): Field | undefined {
  const name = /^([`"']?)([^\s`"']+?)\1\.?$/.exec(value)?.[2];
  return name === undefined ? undefined : { key: 'choice', line, choice: { key, value: name, isLowerCase } };
}

export function fileCheck(command: string, line: number, mustFail = false): FileCheck | undefined {
  return runsNothing(command) || syntaxErrorIn(command) ? undefined : { key: 'file check', line, command, mustFail };
}

function verifyField({ key, value }: Label, line: number): Field | string | undefined {
  const passing = commandThatPasses(value);
  if (passing) return fileCheck(passing, line);
  const quoted = quotedCommand(value);
  if (!quoted || !/^\.?$/.test(quoted.remark)) return undefined;
  // "Test:" also stands beside "Create:" and "Modify:", in a list of files.
  if (key === 'test' && quoted.command.split(' && ').some(namesFile)) return undefined;
  if (key === 'verification' && !isLikeCommand(quoted.command)) return undefined;
  return fileCheck(withoutPrompt(quoted.command), line) ?? 'this is no command that can run, so it is read as a note.';
}

/** Gives a warning in place of a field where the line looks like a slip. */
export function fieldOf(label: Label, line: number, written: string): Field | string | undefined {
  if (label.key === 'after') return afterField(label, line, written);
  if (label.key === 'changes') return changesField(label, line);
  if (label.key === 'model' || label.key === 'with') return choiceField(label.key, label, line);
  if (label.key === 'manual') return /^(?:yes|true)\.?$/i.test(label.value) ? { key: 'manual', line } : undefined;
  return ['verify', 'verification', 'test', 'validation', 'acceptance'].includes(label.key)
    ? verifyField(label, line)
    : undefined;
}

/** What `Expected:` says of a command's exit code, if it says it plainly. */
export function expectedOutcome(value: string): 'pass' | 'fail' | undefined {
  const word = /^[*_`]*(PASS(?:ES|ED|ING)?|FAIL(?:S|ED|ING|URE)?|[Pp]ass|[Ff]ail)\b/.exec(value)?.[1];
  if (!word || /\bor\b[*_` ]*(?:pass|fail)/i.test(value)) return undefined;
  return /^p/i.test(word) ? 'pass' : 'fail';
}
