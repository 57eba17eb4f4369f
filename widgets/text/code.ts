import type { HLJSApi, LanguageFn } from 'highlight.js';
import { muted, span, type Line, type Span } from './line.ts';
import { FLAGS, PLAIN, THEME, bold, verbatim, type Style } from './style.ts';
import { indent, wrap } from './wrap.ts';

// Required on first use, so that the first frame waits for none of it.
const highlighter = (): HLJSApi => require('highlight.js/lib/core') as HLJSApi;

/** Each grammar with the fence labels and file extensions that it serves. */
const GRAMMARS: [load: () => LanguageFn, labels: string][] = [
  [
    () => require('highlight.js/lib/languages/typescript') as LanguageFn,
    'typescript javascript ts tsx mts cts js jsx mjs cjs',
  ],
  [() => require('highlight.js/lib/languages/bash') as LanguageFn, 'bash sh shell zsh'],
  [() => require('highlight.js/lib/languages/python') as LanguageFn, 'python py'],
  [() => require('highlight.js/lib/languages/json') as LanguageFn, 'json jsonc'],
  [() => require('highlight.js/lib/languages/rust') as LanguageFn, 'rust rs'],
  [() => require('highlight.js/lib/languages/go') as LanguageFn, 'go golang'],
  [() => require('highlight.js/lib/languages/cpp') as LanguageFn, 'cpp c cc h hpp c++'],
  [() => require('highlight.js/lib/languages/java') as LanguageFn, 'java kt kotlin cs csharp'],
  [() => require('highlight.js/lib/languages/ruby') as LanguageFn, 'ruby rb'],
  [() => require('highlight.js/lib/languages/yaml') as LanguageFn, 'yaml yml'],
  [() => require('highlight.js/lib/languages/ini') as LanguageFn, 'ini toml'],
  [() => require('highlight.js/lib/languages/sql') as LanguageFn, 'sql'],
  [() => require('highlight.js/lib/languages/xml') as LanguageFn, 'xml html svg vue'],
];

const SCOPES: Record<string, Style> = {
  keyword: THEME.secondary,
  literal: THEME.secondary,
  meta: THEME.secondary,
  string: THEME.good,
  regexp: THEME.good,
  number: THEME.active,
  built_in: THEME.active,
  type: THEME.active,
  title: THEME.accent,
  attr: THEME.accent,
  name: THEME.accent,
  section: THEME.accent,
  comment: THEME.muted | FLAGS.italic,
  subst: PLAIN,
};

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" };
const unescapeHtml = (html: string): string => html.replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity);
// Some grammars take more than linear time on a long line, such as minified code.
const LONG_LINE = /^.{1000}/m;
const MAX_CHARACTERS = 60_000;

function grammarFor(label: string): string | undefined {
  const [load, labels] = GRAMMARS.find(([, known]) => known.split(' ').includes(label.toLowerCase())) ?? [];
  const name = labels?.split(' ')[0];
  if (load && name && !highlighter().getLanguage(name)) highlighter().registerLanguage(name, load());
  return name;
}

/** `label` is a fence's language or a file's extension. Code in any other language stays plain. */
export function highlight(code: string, label: string): Line[] {
  const language = code.length > MAX_CHARACTERS || LONG_LINE.test(code) ? undefined : grammarFor(label);
  if (!language) return code.split('\n').map((line) => [span(line)]);
  const lines: Span[][] = [[]];
  const styles = [PLAIN];
  for (const part of highlighter()
    .highlight(code, { language, ignoreIllegals: true })
    .value.split(/(<[^>]*>|\n)/)) {
    const style = styles.at(-1) ?? PLAIN;
    if (part === '\n') lines.push([]);
    else if (part === '</span>') styles.pop();
    else if (part.startsWith('<')) styles.push(SCOPES[/hljs-(\w+)/.exec(part)?.[1] ?? ''] ?? style);
    else if (part) lines.at(-1)?.push(span(unescapeHtml(part), style));
  }
  return lines;
}

export function extensionOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1] ?? '';
}

const NUMBERED = /^\s*(\d+)\t(.*)$/;
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Lines that each begin with their number and a tab, as a file is read. Any other line is a remark. */
export function numberedCode(text: string, extension: string, width: number): Line[] {
  const rows = text.split('\n').map((row) => ({ row, match: NUMBERED.exec(row) }));
  const code = highlight(rows.map(({ match }) => match?.[2] ?? '').join('\n'), extension);
  const digits = rows.reduce((most, { match }) => Math.max(most, match?.[1]?.length ?? 0), 0);
  return rows.flatMap(({ row, match }, index) =>
    match
      ? indent(wrap(code[index] ?? [], width - digits - 1), [muted(`${match[1]?.padStart(digits)} `)])
      : wrap([muted(row)], width),
  );
}

/** A unified diff, with each line's number. Lines wrap, since a change that is being approved must be seen whole. */
export function diffLines(diff: string, width: number): Line[] {
  const rows = diff.replace(/\n$/, '').split('\n');
  const digits = Math.max(3, `${rows.length}`.length);
  let [before, after, beforeEnd, afterEnd] = [0, 0, 0, 0];
  return rows.flatMap((row): Line[] => {
    const hunk = HUNK.exec(row);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      [beforeEnd, afterEnd] = [before + Number(hunk[2] ?? 1), after + Number(hunk[4] ?? 1)];
      return [[span(hunk[0], THEME.active)]];
    }
    const sign = row[0];
    // Only the hunk's own counts tell a removed "-- comment" from the next file's header.
    if (before >= beforeEnd && after >= afterEnd) return wrap([sign === '\\' ? muted(row) : span(row, bold())], width);
    if (sign !== '+' && sign !== '-' && sign !== ' ') return wrap([muted(row)], width);
    const number = `${sign === '-' ? before : after}`.padStart(digits);
    if (sign !== '+') before++;
    if (sign !== '-') after++;
    const style = sign === '+' ? THEME.good : sign === '-' ? THEME.bad : undefined;
    return indent(wrap([span(row.slice(1), verbatim(style))], width - number.length - 3), [
      muted(`${number} `),
      span(`${sign} `, style),
    ]);
  });
}
