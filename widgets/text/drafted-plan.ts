import { blank, span, type Line } from './line.ts';
import { PLAIN, THEME, bold } from './style.ts';
import { indent, wrap } from './wrap.ts';
import { reveal } from '../../src/text/sanitise.ts';

const PARTS = /^(\s*)((?:[-*+] |\d+[.)] |#+ )?(?:\[.\] )?)((?:run|check|check once|after|changes): )?(.*)$/s;

/** Shows every character of a drafted plan's file, since the user approves all of it. */
export function draftLines(markdown: string, width: number): Line[] {
  return reveal(markdown.replace(/\r\n?/g, '\n').replaceAll('\t', '    '))
    .split('\n')
    .flatMap((line) => {
      const [, spaces = '', bullet = '', key = '', text = ''] = PARTS.exec(line) ?? [];
      const style = !spaces && /^[\d#]/.test(bullet) ? bold() : PLAIN;
      const margin = Math.min(spaces.length, Math.floor(width / 4));
      const start = [blank(margin), span(bullet, THEME.muted), span(key, bold(THEME.accent))];
      return indent(wrap([span(text, style)], Math.max(1, width - margin - bullet.length - key.length)), start);
    });
}
