import { isKnownMarker, statusOfMarker } from '../markers.ts';
import type { PlanStatus } from '../model.ts';

// Quotes, bullets, numbers and hashes, in any order. People leave out the space before a checkbox.
const BULLETS = /^[\s>]*(?:(?:[-+*•]|\d{1,9}[.)]|#{1,6})(?:\s+|$|(?=\[.\])))*/u;
// `1.2` and `a)` start no Markdown list, so they number an item only in front of a checkbox.
const OUTLINE_NUMBER = /^(?:\d+(?:\.\d+)+\.?|[a-z][.)])\s+(?=\[[ xX✓!B*~]\])/;
// `[x](…)` is a link. People also type `[]` and `[ x]`.
const BOX = /^\[\s{0,3}([^\s\]]?)\ufe0f?\s{0,3}\](?!\()/u;
// As an editor saves a box that it took for text. It may escape the bullet too.
const ESCAPED_BOX = /^((?:\\[-+*]|\d{1,9}\\[.)]) +)?(\\\[\\?([ xX✓!B*~])\\?\])(?=\s+\S)/;

export interface ItemLine {
  prefix: string;
  /** The marker with its brackets, or empty. */
  box: string;
  checkbox: string | null;
  text: string;
}

export function splitItemLine(line: string): ItemLine {
  const bullets = BULLETS.exec(line)?.[0] ?? '';
  const [escaped, bullet = '', escapedBox = '', marker = ''] =
    (line.includes('\\') && ESCAPED_BOX.exec(line.slice(bullets.length))) || [];
  if (escaped) {
    return {
      prefix: bullets + bullet,
      box: escapedBox,
      checkbox: marker,
      text: line.slice(bullets.length + escaped.length),
    };
  }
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
const MARKERS = new Map([
  ['', ' '],
  ['pending', ' '],
  ['todo', ' '],
  ['in_progress', '~'],
  ['completed', 'x'],
  ['complete', 'x'],
  ['done', 'x'],
  ['failed', '!'],
  ['error', '!'],
  ['blocked', 'B'],
]);

export const markerOfStatus = (status: string): string | undefined =>
  MARKERS.get(status.toLowerCase().replace(/[ -]/, '_'));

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

export const TASK_TAG = /^\ufeff?\s*(?:<tasks>\s*)?<task(?=[\s>]|$)/;
/** Its attributes, as far as they are in this line. */
const TAG_START = /<task(?=[\s>]|$)(?:[ \t]+[^\s>]+)*/;
const TAG_STATUS = /(?<=\sstatus=["'])[^"']*/;

/** From the `status` in the first line of a `<task>`. */
export function markerOfTag(line: string): string | null {
  const status = TAG_STATUS.exec(TAG_START.exec(line)?.[0] ?? '')?.[0];
  return status === undefined ? null : (markerOfStatus(status) ?? ' ');
}

function withTagStatus(line: string, marker: string): string {
  const status = TODO_STATUSES[statusOfMarker(marker)];
  return line.replace(TAG_START, (tag) =>
    TAG_STATUS.test(tag) ? tag.replace(TAG_STATUS, status) : `${tag} status="${status}"`,
  );
}

/** The same line with another marker, or with one where it had none. */
export function withMarker(line: string, marker: string): string {
  if (TASK_TAG.test(line)) return withTagStatus(line, marker);
  const bold = splitBoldStep(line);
  if (bold) return `${bold.prefix}${bold.opening}[${marker}] ${bold.text}`;
  const { prefix, box, text } = splitItemLine(line);
  if (box.startsWith('\\')) return `${prefix}\\[${marker}${box.endsWith('\\]') ? '\\]' : ']'}${text}`;
  return withTodoStatus(line, marker) ?? `${prefix}[${marker}]${box ? '' : ' '}${text}`;
}
