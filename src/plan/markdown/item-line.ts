import { isKnownMarker, statusOfMarker } from '../markers.ts';
import type { PlanStatus } from '../model.ts';

// Quotes, bullets, numbers and hashes, in any order. People leave out the space before a checkbox.
const BULLETS = /^[\s>]*(?:(?:[-+*•]|\d{1,9}[.)]|#{1,6})(?:\s+|$|(?=\[.\])))*/u;
// `1.2` and `a)` start no Markdown list, so they number an item only in front of a checkbox.
const OUTLINE_NUMBER = /^(?:\d+(?:\.\d+)+\.?|[a-z][.)])\s+(?=\[[ xX✓!B*~]\])/;
// `[x](…)` is a link. People also type `[]` and `[ x]`.
const BOX = /^\[\s{0,3}([^\s\]]?)\ufe0f?\s{0,3}\](?!\()/u;

export interface ItemLine {
  prefix: string;
  /** The marker with its brackets, or empty. */
  box: string;
  checkbox: string | null;
  text: string;
}

export function splitItemLine(line: string): ItemLine {
  const bullets = BULLETS.exec(line)?.[0] ?? '';
  const prefix = bullets + (OUTLINE_NUMBER.exec(line.slice(bullets.length))?.[0] ?? '');
  const rest = line.slice(prefix.length);
  const [box, inside] = BOX.exec(rest) ?? [];
  const checkbox = inside || ' ';
  const isTagOrLink = !isKnownMarker(checkbox) && (/\p{Lu}/u.test(checkbox) || rest[box?.length ?? 0] === '[');
  const isDefinition = prefix.trim() === '' && /^\[.\]:/.test(rest);
  if (box === undefined || isTagOrLink || isDefinition) {
    return { prefix: bullets, box: '', checkbox: null, text: line.slice(bullets.length) };
  }
  return { prefix, box, checkbox, text: rest.slice(box.length) };
}

// Its marker goes inside the bold. In front it would make a list item, under which `Run:` means something else.
const BOLD_STEP = /^([\s>]*)(\*\*|__)(?:\[(.)\] )?(Step \d[^]*)$/iu;

export function splitBoldStep(
  line: string,
): { prefix: string; opening: string; checkbox: string | null; text: string } | undefined {
  const [, prefix = '', opening = '', checkbox = null, text] = BOLD_STEP.exec(line) ?? [];
  return text === undefined ? undefined : { prefix, opening, checkbox, text };
}

const TODO_STATUSES: Record<PlanStatus, string> = {
  TODO: 'pending',
  IN_PROGRESS: 'in_progress',
  COMPLETED: 'completed',
  FAILED: 'failed',
  BLOCKED: 'blocked',
};
/** The `status` of a to-do in front matter: on a line of its own, first in its item, or between braces. */
const TODO_STATUS =
  /^( *(?:- +(?=status: *["']?(?:pending|in.progress|completed|done|failed|blocked)\b)|(?:- +)?\{(?:.*, *| *))?["']?status["']?:) *(["']?)[\w-]*(?: [a-z]+)*/i;
const TODO_KEY = /^( +)[\w-]+:/;

/** A to-do with no status gets one, above another of its keys. */
function withTodoStatus(line: string, marker: string): string | undefined {
  const status = TODO_STATUSES[statusOfMarker(marker)];
  if (TODO_STATUS.test(line)) return line.replace(TODO_STATUS, `$1 $2${status}`);
  const indent = TODO_KEY.exec(line)?.[1];
  return indent && `${indent}status: ${status}${/\r\n?$/.exec(line)?.[0] ?? '\n'}${line}`;
}

/** The same line with another marker, or with one where it had none. */
export function withMarker(line: string, marker: string): string {
  const bold = splitBoldStep(line);
  if (bold) return `${bold.prefix}${bold.opening}[${marker}] ${bold.text}`;
  const { prefix, box, text } = splitItemLine(line);
  return withTodoStatus(line, marker) ?? `${prefix}[${marker}]${box ? '' : ' '}${text}`;
}
