import hljs from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import cpp from 'highlight.js/lib/languages/cpp';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import { span, type Line, type Span } from './line.ts';
import { FLAGS, PLAIN, THEME, type Style } from './style.ts';

/** Each grammar with the fence labels and file endings that it serves. */
const GRAMMARS = [
  [typescript, 'typescript javascript ts tsx mts cts js jsx mjs cjs'],
  [bash, 'bash sh shell zsh'],
  [python, 'python py'],
  [json, 'json jsonc'],
  [rust, 'rust rs'],
  [go, 'go golang'],
  [cpp, 'cpp c cc h hpp c++'],
  [java, 'java kt kotlin cs csharp'],
  [ruby, 'ruby rb'],
  [yaml, 'yaml yml'],
  [ini, 'ini toml'],
  [sql, 'sql'],
  [xml, 'xml html svg vue'],
] as const;

const SCOPES: Record<string, Style> = {
  keyword: THEME.cutShort,
  literal: THEME.cutShort,
  meta: THEME.cutShort,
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
// Some grammars take more than linear time on a long line, such as minified code.
const LONG_LINE = /^.{1000}/m;
const MOST_CHARACTERS = 60_000;

function grammarFor(label: string): string | undefined {
  const [grammar, labels] = GRAMMARS.find(([, known]) => known.split(' ').includes(label.toLowerCase())) ?? [];
  const name = labels?.split(' ')[0];
  if (grammar && name && !hljs.getLanguage(name)) hljs.registerLanguage(name, grammar);
  return name;
}

/** `label` is a fence's language or a file's ending. Code in any other language stays plain. */
export function highlight(code: string, label: string): Line[] {
  const language = code.length > MOST_CHARACTERS || LONG_LINE.test(code) ? undefined : grammarFor(label);
  if (!language) return code.split('\n').map((line) => [span(line)]);
  const lines: Span[][] = [[]];
  const styles = [PLAIN];
  for (const part of hljs.highlight(code, { language, ignoreIllegals: true }).value.split(/(<[^>]*>|\n)/)) {
    const style = styles.at(-1) ?? PLAIN;
    if (part === '\n') lines.push([]);
    else if (part === '</span>') styles.pop();
    else if (part.startsWith('<')) styles.push(SCOPES[/hljs-(\w+)/.exec(part)?.[1] ?? ''] ?? style);
    else if (part)
      lines.at(-1)?.push(
        span(
          part.replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity),
          style,
        ),
      );
  }
  return lines;
}

export function endingOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1] ?? '';
}
