import { isObject } from '../../text/json.ts';

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)([^]*)/;
const ENTRY = /^([\w-]+)[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:|#).*)*)/gm;

/** `head` is undefined if the text has no front matter. */
export function splitFrontMatter(text: string): { head?: string; body: string } {
  const [, head, body = text] = FRONT_MATTER.exec(text) ?? [];
  return { head, body: body.trim() };
}

/** A list becomes its items between commas. What YAML refuses, or takes for a mapping, is the text as written. */
async function valueOf(key: string, written: string): Promise<string> {
  const text = written.trim();
  // A hint such as `[file] [line]` only looks like a list.
  if (key === 'argument-hint' && text.startsWith('[')) return text;
  if (!/^["'|>[-]/.test(text)) return key === 'description' ? text : text.replace(/(^|\s)#.*/g, '').trim();
  const { parseDocument } = await import('yaml');
  const document = parseDocument(`value:${written}`, { schema: 'failsafe', logLevel: 'silent' });
  const parsed: unknown = document.errors.length ? undefined : document.toJS();
  const items = [isObject(parsed) ? parsed.value : undefined].flat();
  return items.every((item) => typeof item === 'string') ? items.join(', ').trim() : text;
}

/**
 * Reads the front matter of another agent's file, one key at a time. Real ones are often not YAML as a whole: a
 * description has colons in it, or runs on over lines that are not indented.
 */
export async function readFrontMatter(text: string): Promise<{ fields: Map<string, string>; body: string }> {
  const { head, body } = splitFrontMatter(text);
  if (head === undefined && /^---[ \t]*\n[\w-]+:/.test(body))
    throw new Error('Its front matter is never closed: end it with a "---" line.');
  const fields = new Map<string, string>();
  for (const [, written = '', value = ''] of head?.matchAll(ENTRY) ?? []) {
    const key = written.toLowerCase();
    if (!fields.has(key)) fields.set(key, await valueOf(key, value));
  }
  return { fields, body };
}
