import { keyLabel, type Binding } from '../../widgets/bindings.ts';
import { span, type Line } from '../../widgets/text/line.ts';
import { THEME, bold } from '../../widgets/text/style.ts';
import { indent, paragraphs } from '../../widgets/text/wrap.ts';
import type { Panes } from './panes/panes.ts';

export interface HelpSection {
  title: string;
  rows: [name: string, about: string][];
}

const NAME_WIDTH = 26;

export function keySection(title: string, bindings: readonly Pick<Binding<never>, 'keys' | 'about'>[]): HelpSection {
  return { title, rows: bindings.map(({ keys, about }) => [keys.map(keyLabel).join(', '), about]) };
}

function helpLines(sections: readonly HelpSection[], width: number): Line[] {
  return sections.flatMap(({ title, rows }, index) => {
    const nameWidth = Math.min(NAME_WIDTH, Math.max(...rows.map(([name]) => name.length)));
    const described = rows.flatMap(([name, about]) => {
      const label = span(`  ${name.padEnd(nameWidth)}  `, THEME.accent);
      return indent(paragraphs(about, Math.max(12, width - label.text.length)), [label]);
    });
    return [...(index ? [[]] : []), [span(title, bold())], ...described];
  });
}

export function toggleHelp(panes: Panes, sections: readonly HelpSection[]): void {
  panes.toggleText({ name: 'Help', lines: (width) => helpLines(sections, width) });
}
