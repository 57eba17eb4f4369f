// GSD writes each task as a `<task>` element. It is no XML: its text holds Markdown, and `<` and `&` as they come.
import { linesOf, type Block } from './blocks.ts';
import { fileCheck } from './fields.ts';
import { markerOfTag, TASK_TAG } from './item-line.ts';
import { newEntry, type Outline, type OutlineEntry } from './outline.ts';
import { scriptOfFence, stopAtFirstFailure } from './shell.ts';
import { bareCommand, commandThatPasses, isLikeCommand } from './stated-checks.ts';
import { USE_FROM } from './warnings.ts';
import { tidy } from './wording.ts';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const FENCE = /^ *```.*\n([^]*?)^ *```/gm;
const CRITERIA_TAG = /^\s*<(verification|success_criteria)>\s*$/;

function contentsOf(tag: string, text: string): string[] {
  return text
    .split(`</${tag}>`)
    .slice(0, -1)
    .flatMap((part) => {
      const start = new RegExp(`<${tag}(?: [^<>]*)?>`).exec(part);
      return start ? part.slice(start.index + start[0].length).trim() : [];
    });
}

function decoded(text: string): string {
  const literal = /^<!\[CDATA\[([^]*)\]\]>$/.exec(text)?.[1];
  return literal?.trim() ?? text.replace(/&(amp|lt|gt|quot|apos);/g, (_entity, name: string) => ENTITIES[name] ?? '');
}

/** A line of a `<verify>`, which is as often a sentence as a command. */
function commandOfLine(line: string): string | undefined {
  const text = line.trim().replace(/^(?:[-*]|\d+\.) +/, '');
  const alone = /^(?:Run:? )?`([^`]+)`\.?$/.exec(text)?.[1];
  if (alone) return isLikeCommand(alone) ? alone : undefined;
  return text.includes('`') ? commandThatPasses(text) : bareCommand(text);
}

function commandOfAutomated(content: string): string | undefined {
  const text = decoded(content);
  if (text.startsWith('`') && !text.startsWith('```')) return commandOfLine(text);
  const script = scriptOfFence(text.replace(FENCE, '$1'));
  return isLikeCommand(/^ *[^\s#].*/m.exec(script)?.[0].trim() ?? '') ? stopAtFirstFailure(script) : undefined;
}

function checksIn(verify: string): string[] {
  const automated = contentsOf('automated', verify);
  if (automated.length) return automated.flatMap((content) => commandOfAutomated(content) ?? []);
  const lines = decoded(verify)
    .replace(/<(manual|human[\w-]*)>[^]*<\/\1>/, '')
    .replace(FENCE, '')
    .split('\n');
  const commands = lines.flatMap((line) => commandOfLine(line) ?? []);
  // Bare lines are a script, and a part of one would be another command.
  return verify.includes('`') || commands.length === lines.length ? commands : [];
}

/** What the element says besides its name, with "action:" for `<action>`. Code is left to the file. */
function notesIn(body: string): string[] {
  return body
    .replace(/<name>.*<\/name>/, '')
    .replace(FENCE, '')
    .replace(/^[ \t]*<([a-z][\w-]*)(?: [^<>\n]*)?>/gm, '$1: ')
    .replace(/(?:<\/[a-z][\w-]*>)+[ \t]*$/gm, '')
    .split('\n')
    .map((line) => tidy(decoded(line)).replace(/^[-*] (?:\[ \] )?/, ''));
}

function titleIn(body: string): string {
  const own = body.replace(/<options>[^]*<\/options>/, '');
  const [built] = contentsOf('what-built', own);
  const [title = built && `Look at: ${built}`] = ['name', 'title', 'decision'].flatMap((tag) => contentsOf(tag, own));
  return tidy(decoded((title ?? contentsOf('action', own)[0] ?? '').split('\n')[0] ?? ''));
}

function entryOf(element: string, line: number): OutlineEntry | undefined {
  const [, attributes = '', body = ''] = /<task(\s[^>]*)?>([^]*)/.exec(element) ?? [];
  const text = titleIn(body) || tidy(/\bname="([^"]*)"/.exec(attributes)?.[1] ?? '');
  if (!text) return undefined;
  const isManual = /\btype=["']?(?:checkpoint|manual|human)/.test(attributes);
  const commands = isManual ? [] : contentsOf('verify', body).flatMap(checksIn);
  const head = newEntry({ kind: 'task', line, indent: 0, checkbox: markerOfTag(element), text, isManual });
  return { ...head, notes: notesIn(body), fields: commands.flatMap((command) => fileCheck(command, line) ?? []) };
}

/** The tasks, and the blocks that are outside them. */
export function taskTagsIn(markdown: string, blocks: Block[]): Outline & { blocks: Block[] } {
  const found: Outline & { blocks: Block[] } = { entries: [], warnings: [], blocks: [] };
  if (!markdown.includes('<task')) return { ...found, blocks };
  const lines = linesOf(markdown);
  const opens = new Set(
    blocks.filter(({ kind, source }) => kind !== 'fence' && TASK_TAG.test(source)).map(({ line }) => line),
  );
  let end = -1;
  for (const block of blocks) {
    const { line, source } = block;
    if (line <= end) continue;
    if (!opens.has(line)) {
      const name = CRITERIA_TAG.exec(source)?.[1]?.replace('_', ' ');
      const title = name?.replace(/^./, (first) => first.toUpperCase());
      found.blocks.push(title ? { kind: 'heading', level: 2, line, source: `## ${title}` } : block);
      continue;
    }
    end = line;
    while (end + 1 < lines.length && !lines[end]?.includes('</task>') && !opens.has(end + 1)) end++;
    const element = lines.slice(line, end + 1).join('\n');
    const entry = entryOf(element, line);
    if (entry) found.entries.push(entry);
    else found.warnings.push({ line, text: `this <task> has no <name>, so it is no step. ${USE_FROM}` });
    if (!element.includes('</task>')) found.warnings.push({ line, text: 'this <task> is never closed. Add </task>.' });
    if (element.split(/<task[\s>]/).length > 2 && element.split('</task>').length > 2)
      found.warnings.push({ line, text: `only the first <task> of this line is a step. ${USE_FROM}` });
  }
  return found;
}
