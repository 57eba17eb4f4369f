import MarkdownIt from 'markdown-it';
import type { FileLink } from '../model.ts';

// `date.ts:12` is a file and a line, and no address.
const ELSEWHERE = /^(?:[a-z][a-z\d+.-]*:(?!\d+$)|\/\/|#|$)/i;
const PLACE = /(?::(\d+)|#L(\d+).*|#.*)$/;

const parser = new MarkdownIt();
// These links are never rendered, so they stay as they were written.
parser.normalizeLink = (address) => address;
parser.validateLink = () => true;

function fileLink(displayText: string, address: string): FileLink[] {
  const path = address.replace(/^file:\/\//, '');
  if (ELSEWHERE.test(path)) return [];
  const [, afterColon, afterHash] = PLACE.exec(path) ?? [];
  const line = Number(afterColon ?? afterHash);
  const filePath = parser.utils.lib.mdurl.decode(path.replace(PLACE, ''));
  return [{ displayText, filePath, ...(line > 0 && { line }) }];
}

export function fileLinksIn(markdown: string): FileLink[] {
  if (!markdown.includes('](')) return [];
  const links: FileLink[] = [];
  let address = '';
  let text = '';
  for (const token of parser.parseInline(markdown, {})[0]?.children ?? []) {
    if (token.type === 'link_open') [address, text] = [String(token.attrGet('href')), ''];
    else if (token.type === 'link_close') links.push(...fileLink(text, address));
    else text += token.content;
  }
  return links;
}
