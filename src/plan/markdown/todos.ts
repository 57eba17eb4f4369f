// Cursor keeps a plan's steps in its front matter, as `todos:` with a `content` and a `status` each.
import { LineCounter, isMap, isScalar, isSeq, parseDocument, type YAMLMap } from 'yaml';
import { markerOfStatus } from './item-line.ts';
import { newEntry, type Outline, type OutlineEntry } from './outline.ts';
import { tidy } from './wording.ts';

/** Plain text with a colon in it is no YAML, but it is what gets written. */
const UNQUOTED_COLON = /^( *(?:- +)?(?:content|name|overview): +)([^\s"'|>].*(?:: | #).*|[`@*[].*)$/gm;

function textOf(map: YAMLMap, key: string): string {
  const value = map.get(key);
  return typeof value === 'string' ? tidy(value) : '';
}

/** The line that `withMarker` is to change: the status, or else a key that one can be put above. */
function markerLineOf(todo: YAMLMap, lineAt: (offset: number) => number): { line: number; isMarkable: boolean } {
  const keys = todo.items.flatMap(({ key }) => (isScalar(key) ? [key] : []));
  const key = keys.find(({ value }) => value === 'status') ?? (todo.flow ? undefined : keys[1]);
  return { line: lineAt((key ?? todo).range?.[0] ?? 0), isMarkable: key !== undefined };
}

export function todosIn(frontMatter: string): Outline {
  const outline: Outline = { entries: [], warnings: [] };
  if (!/^todos:/m.test(frontMatter)) return outline;
  const source = frontMatter
    .replace(/\n.*$/, '')
    .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
    .replace(UNQUOTED_COLON, (_line, key: string, text: string) => key + JSON.stringify(text));
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line - 1;
  const { contents, errors } = parseDocument(source, { schema: 'failsafe', lineCounter, prettyErrors: false });
  const warn = (line: number, text: string): number => outline.warnings.push({ line, text });
  if (errors[0]) warn(lineAt(errors[0].pos[0]), `this is not YAML, so to-dos may be missing. ${errors[0].message}.`);
  const todos = isMap(contents) ? contents.get('todos') : undefined;
  if (!isMap(contents) || !isSeq(todos)) return outline;

  const steps: OutlineEntry[] = [];
  for (const todo of todos.items) {
    if (!isMap(todo) || !textOf(todo, 'content')) {
      const at = isMap(todo) || isScalar(todo) ? todo.range : todos.range;
      warn(lineAt(at?.[0] ?? 0), 'this to-do has no "content:", so it is no step.');
      continue;
    }
    const status = textOf(todo, 'status').toLowerCase();
    if (/^cancell?ed$/.test(status)) continue;
    const { line, isMarkable } = markerLineOf(todo, lineAt);
    if (!markerOfStatus(status)) warn(line, `"${status}" is no known status, so this to-do is open.`);
    const checkbox = markerOfStatus(status) ?? ' ';
    steps.push({ ...newEntry({ kind: 'step', line, indent: 0, checkbox, text: textOf(todo, 'content') }), isMarkable });
    if (!isMarkable) warn(line, 'this to-do has no "status:", so it can\'t be marked as done. Add one.');
  }
  const heading = (text: string): OutlineEntry =>
    newEntry({ kind: 'heading', line: 0, indent: 1, checkbox: null, text });
  // The second heading keeps the items of the body out of this task.
  return { ...outline, entries: [heading(textOf(contents, 'name')), ...steps, heading('')] };
}
