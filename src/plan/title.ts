// Titles for people to read. Viewers use this, so it loads no Markdown parser.
import { listOf } from '../text/format.ts';
import type { Plan, Step, Task } from './model.ts';

const TASKS_NAMED = 3;

// A bare "3" or "2.5 GB" at the start is part of the sentence.
const OWN_NUMBER =
  /^(\*\*|__)?(?:(?:Step|Task) (\d+(?:\.\d+)*[a-z]?)(?:[:.)]| [-–—]|(?=\*\*|__))|(T\d{2,}[a-z]?)\b:?|(\d+(?:\.\d+)*)[.)](?= )|(\d+(?:\.\d+)+)(?= (?![a-z]|[KMGT]i?B\b)))(\1:?)? */;
const CODE_OR_MARKUP =
  /(`+)(?!`)(.*?[^`])\1(?!`)|\\([!-/:-@[-`{-~])|!?\[([^[\]]+)\]\((?:[^()]|\([^()]*\))*\)|(?<![\p{L}\d*_/.])(\*{1,3}|~~|_{1,3}(?![\w]+_\.\w))(?![\s*_/.])(.{1,300}?)(?<![\s/])\5(?![\p{L}\d*_])/gu;

/** The number or label that the file gives an item, such as `2.1` or `T023`. */
export function ownNumberOf(text: string): string | undefined {
  const [, , ...forms] = OWN_NUMBER.exec(text) ?? [];
  return forms.slice(0, 4).find(Boolean);
}

/** Wilk shows its own id in front of an item, so a second number there would only confuse. */
export function withoutOwnNumber(text: string, id?: string): string {
  const [start, bold, , , , , closed] = OWN_NUMBER.exec(text) ?? [];
  if (start === undefined) return id?.includes('.') && text.startsWith(`${id} `) ? text.slice(id.length + 1) : text;
  const rest = text.slice(start.length);
  return (bold && !closed ? rest.replace(bold, '') : rest) || text;
}

function withoutMarkdown(text: string): string {
  return text.replace(CODE_OR_MARKUP, (...match: (string | undefined)[]) => {
    const [, , code, escaped, linked, , stressed] = match;
    return code?.trim() ?? escaped ?? withoutMarkdown(linked ?? stressed ?? '');
  });
}

/** A step's or a task's words, without its own number and without Markdown. */
export function displayTitle(item: Pick<Step, 'id' | 'description'> | Pick<Task, 'id' | 'title'>): string {
  return withoutMarkdown(withoutOwnNumber('title' in item ? item.title : item.description, item.id));
}

/** Its top heading, or else what its first tasks are called. */
export function planTitle({ title, tasks }: Plan): string {
  return title ? withoutMarkdown(title) : listOf(tasks.map(displayTitle), TASKS_NAMED);
}
