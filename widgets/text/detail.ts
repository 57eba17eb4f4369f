import { colouredLines } from './ansi.ts';
import { diffLines, extensionOf, numberedCode } from './code.ts';
import type { Line } from './line.ts';
import { markdown } from './markdown.ts';
import { paragraphs, wrap } from './wrap.ts';

/** What a call read, changed or printed. */
export interface Detail {
  text: string;
  format: 'code' | 'diff' | 'markdown' | 'output' | 'text';
  /** Its extension picks the highlighter. */
  file?: string;
}

export function detailLines({ text, format, file = '' }: Detail, width: number): Line[] {
  if (!text) return [];
  switch (format) {
    case 'code':
      return numberedCode(text, extensionOf(file), width);
    case 'diff':
      return diffLines(text, width);
    case 'markdown':
      return markdown(text, width);
    case 'output':
      return colouredLines(text).flatMap((line) => wrap(line, width));
    case 'text':
      return paragraphs(text, width);
  }
}
