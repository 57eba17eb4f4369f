import type { Binding } from '../../../widgets/bindings.ts';
import { diffLines } from '../../../widgets/text/code.ts';
import { clip, fit, muted, selectedLine, span, widthOf, type Line } from '../../../widgets/text/line.ts';
import { PLAIN, THEME, bold, type Style } from '../../../widgets/text/style.ts';
import { indent, paragraphs } from '../../../widgets/text/wrap.ts';
import type { QuestionSpec } from '../../protocol/questions.ts';
import { CUSTOM_PROMPT } from '../../session/wording.ts';
import { plural } from '../../text/format.ts';
import { reveal } from '../../text/sanitise.ts';
import { commandText } from '../panes/log-entries.ts';

const WIDEST_MENU = 90;

const said = (text: string, width: number, style: Style = PLAIN): Line[] => paragraphs(reveal(text), width, style);

/** After the file's name, since the lines that matter may be out of sight. */
function withTally(diff: string): string {
  const [name, ...lines] = diff.split('\n');
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return [`${name}  +${count('+')} −${count('-')}`, ...lines].join('\n');
}

function boxed(title: string, lines: readonly Line[], inner: number): Line[] {
  const edge = (text: string): Line[number] => span(text, THEME.attention);
  const name = clip([span(` ${title} `, bold())], inner);
  return [
    [edge('┌─'), ...name, edge(`${'─'.repeat(inner + 1 - widthOf(name))}┐`)],
    ...lines.map((line) => [edge('│ '), ...fit(line, inner), edge(' │')]),
    [edge(`└${'─'.repeat(inner + 2)}┘`)],
  ];
}

export function pagingKey<Context>(viewOf: (context: Context) => QuestionView | undefined): Binding<Context> {
  return {
    keys: ['pageup', 'pagedown'],
    about: 'Scroll a long command or diff',
    hint: 'scroll',
    when: (context) => viewOf(context)?.overflows === true,
    run: (context, key) => viewOf(context)?.turnPage(key === 'pageup' ? -1 : 1),
  };
}

/** One question as it stands above the input, with how far it is scrolled and, in a menu, what is selected. */
export class QuestionView {
  /** From 0, which is the custom prompt. */
  choice = 0;
  /** Whether some of it is out of sight, in which case PgUp and PgDn are its keys. */
  overflows = false;
  private top = 0;
  private page = 1;
  private followsChoice = false;
  private drawn?: { width: number; lines: Line[] };

  constructor(readonly question: QuestionSpec) {}

  scroll(lines: number): void {
    this.top += lines;
    this.followsChoice = false;
  }

  turnPage(direction: 1 | -1): void {
    this.scroll(direction * this.page);
  }

  moveChoice(direction: 1 | -1): void {
    const count = (this.question.options?.length ?? 0) + 1;
    this.choice = (this.choice + direction + count) % count;
    this.followsChoice = true;
  }

  lines(width: number, height: number): Line[] {
    const { always, kind } = this.question;
    const after = always === undefined ? [] : said(`"always" (a) allows ${always}`, width, THEME.muted);
    const before = this.cautions(width);
    const body = kind === 'choice' ? this.menu(width) : this.subject(width);
    const room = height - before.length - after.length;
    // With too little room to keep the warnings in sight, they scroll with the rest.
    if (room < Math.min(body.length, 3)) return this.window([...before, ...body, ...after], height);
    return [...(room > body.length ? [[]] : []), ...before, ...this.window(body, room), ...after];
  }

  /** Who asks, and what to know before answering. */
  cautions(width: number): Line[] {
    const { asker, notes = [], warnings = [] } = this.question;
    return [
      ...(asker ? [[span(asker, bold(THEME.accent)), muted(' asks:')]] : []),
      ...notes.flatMap((note) => said(note, width, THEME.muted)),
      ...warnings.flatMap((warning) =>
        indent(said(warning, width - 2, THEME.attention), [span('⚠ ', THEME.attention)]),
      ),
    ];
  }

  private window(lines: Line[], height: number): Line[] {
    this.overflows = lines.length > height;
    if (!this.overflows || height < 1) return this.overflows ? [] : lines;
    this.page = Math.max(1, height - 1);
    const selected = this.followsChoice
      ? lines.findIndex((line) => line.some(({ style }) => style === THEME.selected))
      : -1;
    if (selected >= 0) this.top = Math.min(selected, Math.max(this.top, selected - this.page + 1));
    this.top = Math.max(0, Math.min(this.top, lines.length - this.page));
    const below = lines.length - this.top - this.page;
    const hidden = [
      below && `${plural(below, 'more line')} (PgDn)`,
      this.top && `${plural(this.top, 'more line')} above (PgUp)`,
    ];
    return [
      ...lines.slice(this.top, this.top + height - 1),
      [span(`… ${hidden.filter(Boolean).join(', ')}`, bold(THEME.attention))],
    ];
  }

  private subject(width: number): Line[] {
    const { kind, subject } = this.question;
    const draw = (): Line[] => {
      if (kind === 'command') return commandText(subject, width);
      return kind === 'write' ? diffLines(reveal(withTally(subject)), width) : subject ? said(subject, width) : [];
    };
    if (this.drawn?.width !== width) this.drawn = { width, lines: draw() };
    return this.drawn.lines;
  }

  private menu(width: number): Line[] {
    const { prompt, subject, options = [] } = this.question;
    const inner = Math.max(8, Math.min(width, WIDEST_MENU) - 4);
    const entries = [CUSTOM_PROMPT, ...options].flatMap((option, index) => {
      const isChosen = index === this.choice;
      const number = span(`${isChosen ? '›' : ' '} ${index + 1}. `, THEME.accent);
      return indent(said(option, inner - number.text.length), [number]).map((line) =>
        isChosen ? selectedLine(line, inner) : line,
      );
    });
    return boxed(prompt, subject && subject !== prompt ? [...said(subject, inner), [], ...entries] : entries, inner);
  }
}
