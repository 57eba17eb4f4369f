import { plural } from '../../src/text/format.ts';
import { reveal } from '../../src/text/sanitise.ts';
import { diffLines } from '../text/code.ts';
import { draftLines } from '../text/drafted-plan.ts';
import { clip, fit, muted, selectedLine, span, widthOf, type Line } from '../text/line.ts';
import { PLAIN, THEME, bold, verbatim, type Style } from '../text/style.ts';
import { indent, paragraphs } from '../text/wrap.ts';
import { commandText } from './log-entries.ts';

interface Menu {
  title: string;
  entries: string[];
}

export interface Question {
  asker?: string;
  notes?: readonly string[];
  warnings?: readonly string[];
  /** What the user is asked to approve. */
  subject: string;
  format: 'command' | 'diff' | 'plan' | 'text';
  menu?: Menu;
  /** Other commands that one answer can approve. */
  batch?: { heading: string; commands: readonly { label: string; command: string }[] };
  /** What the wider answers would allow. */
  offers: string[];
}

const MAX_MENU_WIDTH = 90;
/** A batch gets this many rows, and scrolls beyond them. */
const ROWS_FOR_BATCH = 8;

const wrapped = (text: string, width: number, style: Style = PLAIN): Line[] => paragraphs(reveal(text), width, style);

/** Adds the added and removed counts to the diff's first line, since the changes may be scrolled out of sight. */
function withLineCounts(diff: string): string {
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

/** One question as it stands above the input, with how far it is scrolled and, in a menu, what is selected. */
export class QuestionView {
  /** The menu's selected entry, from 0. */
  choice = 0;
  /** Whether some of it is out of sight, in which case PgUp and PgDn are its keys. */
  overflows = false;
  private top = 0;
  private page = 1;
  private followsChoice = false;
  private drawn?: { width: number; lines: Line[] };
  private offered?: { width: number; lines: Line[] };

  constructor(private readonly question: Question) {}

  scroll(lines: number): void {
    this.top += lines;
    this.followsChoice = false;
  }

  turnPage(direction: 1 | -1): void {
    this.scroll(direction * this.page);
  }

  moveChoice(direction: 1 | -1): void {
    const count = this.question.menu?.entries.length ?? 1;
    this.choice = (this.choice + direction + count) % count;
    this.followsChoice = true;
  }

  lines(width: number, height: number): Line[] {
    const { offers, format, menu, batch } = this.question;
    const after = offers.flatMap((offer) => wrapped(offer, width, THEME.muted));
    const before = this.cautions(width);
    const asked = menu ? this.menuLines(menu, width) : this.subject(width);
    const body = [...asked, ...this.batchLines(width)];
    const room = Math.min(height - before.length - after.length, batch ? asked.length + ROWS_FOR_BATCH : Infinity);
    if (format === 'plan' && room > 3) return [...this.filled(body, room - 1), [], ...before];
    // With too little room to keep the warnings in sight, they scroll with the rest.
    if (room < Math.min(body.length, 3)) return this.window([...before, ...body, ...after], height);
    return [...(room > body.length ? [[]] : []), ...before, ...this.window(body, room), ...after];
  }

  /** Who asks, and what to know before answering. */
  cautions(width: number): Line[] {
    const { asker, notes = [], warnings = [] } = this.question;
    return [
      ...(asker ? [[span(asker, bold(THEME.accent)), muted(' asks:')]] : []),
      ...notes.flatMap((note) => wrapped(note, width, THEME.muted)),
      ...warnings.flatMap((warning) =>
        indent(wrapped(warning, width - 2, THEME.attention), [span('⚠ ', THEME.attention)]),
      ),
    ];
  }

  private filled(lines: Line[], height: number): Line[] {
    const shown = this.window(lines, height);
    return Array.from({ length: height }, (_, row) => shown[row] ?? []);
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
    const { format, subject } = this.question;
    const draw = (): Line[] => {
      if (format === 'plan') return draftLines(subject, width);
      if (format === 'command') return commandText(subject, width);
      return format === 'diff'
        ? diffLines(reveal(withLineCounts(subject)), width)
        : subject
          ? wrapped(subject, width)
          : [];
    };
    if (this.drawn?.width !== width) this.drawn = { width, lines: draw() };
    return this.drawn.lines;
  }

  private batchLines(width: number): Line[] {
    const { batch } = this.question;
    if (!batch) return [];
    if (this.offered?.width !== width) {
      const commands = batch.commands.flatMap(({ label, command }) =>
        indent(wrapped(command, Math.max(8, width - label.length - 2), verbatim(THEME.muted)), [muted(`  ${label}`)]),
      );
      this.offered = { width, lines: [...wrapped(`${batch.heading}:`, width), ...commands] };
    }
    return this.offered.lines;
  }

  private menuLines({ title, entries: options }: Menu, width: number): Line[] {
    const { subject } = this.question;
    const inner = Math.max(8, Math.min(width, MAX_MENU_WIDTH) - 4);
    const entries = options.flatMap((option, index) => {
      const isChosen = index === this.choice;
      const number = span(`${isChosen ? '›' : ' '} ${index + 1}. `, THEME.accent);
      return indent(wrapped(option, inner - number.text.length), [number]).map((line) =>
        isChosen ? selectedLine(line, inner) : line,
      );
    });
    return boxed(title, subject && subject !== title ? [...wrapped(subject, inner), [], ...entries] : entries, inner);
  }
}
