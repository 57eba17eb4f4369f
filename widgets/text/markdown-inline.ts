import type { default as MarkdownIt, Token } from 'markdown-it';
import { muted, span, type Line, type Span } from './line.ts';
import { FLAGS, PLAIN, THEME, foregroundOf, withForeground, type Style } from './style.ts';

const EMPHASIS: Record<string, number> = { strong: FLAGS.bold, em: FLAGS.italic, s: FLAGS.strike, a: FLAGS.underline };

let parser: InstanceType<typeof MarkdownIt> | undefined;

export function markdownParser(): InstanceType<typeof MarkdownIt> {
  // Required on first use: an import would have it unpack its entity table before the first frame.
  return (parser ??= new (require('markdown-it') as typeof MarkdownIt)());
}

/** A line for each break. With `showsAddresses`, a link is followed by where it leads, so its text can't hide that. */
export function inlineLines(tokens: readonly Token[], base: Style, showsAddresses = true): Line[] {
  const lines: Span[][] = [[]];
  const styles = [base];
  let address = '';
  for (const token of tokens) {
    const line = lines.at(-1) ?? [];
    const style = styles.at(-1) ?? base;
    if (token.type === 'link_open') address = String(token.attrGet('href') ?? '');
    if (token.type === 'link_close' && showsAddresses && line.at(-1)?.text !== address)
      line.push(muted(` (${address})`));
    if (token.nesting === 1) styles.push(style | (EMPHASIS[token.tag] ?? 0));
    else if (token.nesting === -1) styles.pop();
    else if (token.type.endsWith('break')) lines.push([]);
    else if (token.type === 'code_inline')
      line.push(span(token.content, withForeground(style, foregroundOf(THEME.active))));
    else if (token.type === 'image') line.push(muted(`[image: ${token.content}]`));
    else if (token.content) line.push(span(token.content, style));
  }
  return lines;
}

export function inlineMarkdown(text: string, style: Style = PLAIN): Line {
  return inlineLines(markdownParser().parseInline(text, {})[0]?.children ?? [], style, false).flat();
}
