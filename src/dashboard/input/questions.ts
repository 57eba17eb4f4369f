import type { Binding } from '../../../widgets/bindings.ts';
import { diffLines } from '../../../widgets/text/code.ts';
import { clip, fit, muted, selectedLine, span, widthOf, type Line } from '../../../widgets/text/line.ts';
import { PLAIN, THEME, bold, verbatim, type Style } from '../../../widgets/text/style.ts';
import { indent, paragraphs } from '../../../widgets/text/wrap.ts';
import type { Intent } from '../../protocol/intents.ts';
import type { Answer, QuestionSpec } from '../../protocol/questions.ts';
import type { SessionState } from '../../session/state.ts';
import { PLAN_ANSWERS, parseAnswer, type TypedAnswer } from '../../session/typed.ts';
import { ALL_READS, CUSTOM_PROMPT, commandsOfAll, offerOfAll } from '../../session/wording.ts';
import { plural } from '../../text/format.ts';
import { reveal } from '../../text/sanitise.ts';
import { commandText } from '../panes/log-entries.ts';
import type { Dialogs } from './dialogs.ts';
import { draftLines } from './draft-lines.ts';

const MAX_MENU_WIDTH = 90;
/** What "all" approves gets this many rows, and scrolls beyond them. */
const ROWS_FOR_ALL = 8;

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

export function pagingKey<Context>(viewOf: (context: Context) => QuestionView | undefined): Binding<Context> {
  return {
    keys: ['pageup', 'pagedown'],
    about: 'Scroll a long command, diff or plan',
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
  private offered?: { width: number; lines: Line[] };

  constructor(
    readonly question: QuestionSpec,
    private readonly ofAll: ReturnType<typeof commandsOfAll> = [],
  ) {}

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
    const { always, reads, kind } = this.question;
    const offers = [always && `"always" (a) allows ${always}`, reads && `"reads" (r) allows ${ALL_READS}`];
    const after = offers.flatMap((offer) => (offer ? wrapped(offer, width, THEME.muted) : []));
    const before = this.cautions(width);
    const asked = kind === 'choice' ? this.menu(width) : this.subject(width);
    const body = [...asked, ...this.offer(width)];
    const room = Math.min(
      height - before.length - after.length,
      this.ofAll.length ? asked.length + ROWS_FOR_ALL : Infinity,
    );
    if (kind === 'plan' && room > 3) return [...this.filled(body, room - 1), [], ...before];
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
    const { kind, subject } = this.question;
    const draw = (): Line[] => {
      if (kind === 'plan') return draftLines(subject, width);
      if (kind === 'command') return commandText(subject, width);
      return kind === 'write'
        ? diffLines(reveal(withLineCounts(subject)), width)
        : subject
          ? wrapped(subject, width)
          : [];
    };
    if (this.drawn?.width !== width) this.drawn = { width, lines: draw() };
    return this.drawn.lines;
  }

  private offer(width: number): Line[] {
    if (!this.ofAll.length) return [];
    if (this.offered?.width !== width) {
      const commands = this.ofAll.flatMap(({ label, command }) =>
        indent(wrapped(command, Math.max(8, width - label.length - 2), verbatim(THEME.muted)), [muted(`  ${label}`)]),
      );
      this.offered = { width, lines: [...wrapped(`${offerOfAll(this.ofAll.length)}:`, width), ...commands] };
    }
    return this.offered.lines;
  }

  private menu(width: number): Line[] {
    const { prompt, subject, options = [] } = this.question;
    const inner = Math.max(8, Math.min(width, MAX_MENU_WIDTH) - 4);
    const entries = [CUSTOM_PROMPT, ...options].flatMap((option, index) => {
      const isChosen = index === this.choice;
      const number = span(`${isChosen ? '›' : ' '} ${index + 1}. `, THEME.accent);
      return indent(wrapped(option, inner - number.text.length), [number]).map((line) =>
        isChosen ? selectedLine(line, inner) : line,
      );
    });
    return boxed(prompt, subject && subject !== prompt ? [...wrapped(subject, inner), [], ...entries] : entries, inner);
  }
}

export interface OpenQuestion {
  view: QuestionView;
  settle(answer: Answer): void;
}

/** The question that is up: one of the dashboard's own, or else the engine's oldest. */
export class QuestionPrompts {
  private own?: OpenQuestion;
  private fromEngine?: OpenQuestion;
  private typingFor?: OpenQuestion;

  constructor(
    private readonly state: SessionState,
    private readonly dialogs: Dialogs,
    private readonly send: (intent: Intent) => void,
    private readonly editFile: (file: string) => Promise<boolean>,
  ) {}

  get current(): OpenQuestion | undefined {
    const { question } = this.state;
    if (question !== this.fromEngine?.view.question) {
      this.fromEngine = question && {
        view: new QuestionView(question, (question.all ?? 0) > 1 ? commandsOfAll(this.state.plan) : []),
        settle: (answer) => this.send({ type: 'answer', id: question.id, answer }),
      };
    }
    return this.own ?? this.fromEngine;
  }

  /** A question of the dashboard's own. If it is cancelled, the answer is `nobody`. */
  ask(question: QuestionSpec): Promise<Answer> {
    this.cancelOwn();
    return new Promise((resolve) => {
      const settle = (answer: Answer): void => {
        this.own = undefined;
        resolve(answer);
      };
      this.own = { view: new QuestionView(question), settle };
    });
  }

  /** A yes or no. Undefined if it is cancelled. */
  async confirm(question: Omit<QuestionSpec, 'kind'>): Promise<boolean | undefined> {
    const { kind } = await this.ask({ kind: 'action', ...question });
    return kind === 'nobody' ? undefined : kind === 'yes';
  }

  /** False if there was none. */
  cancelOwn(): boolean {
    const { own } = this;
    own?.settle({ kind: 'nobody' });
    return own !== undefined;
  }

  /** False if the line is no answer. With a menu's custom prompt selected, a sentence is that prompt. */
  answer(asked: OpenQuestion, line: string): boolean {
    const { question, choice } = asked.view;
    const isCustomPrompt = question.kind === 'choice' && choice === 0 && /\S\s+\S/.test(line);
    const answer: TypedAnswer | undefined = isCustomPrompt
      ? { kind: 'text', text: line.trim() }
      : parseAnswer(line, question);
    if (answer?.kind === 'more') void this.takeText(asked);
    else if (answer) asked.settle(answer);
    return answer !== undefined;
  }

  /** Closes an edit whose question has been answered elsewhere. True if it did. */
  dropStaleEdit(): boolean {
    if (!this.dialogs.current?.isAnswer || this.typingFor === this.current) return false;
    this.dialogs.close();
    return true;
  }

  private async takeText(asked: OpenQuestion): Promise<void> {
    const { kind, subject, file } = asked.view.question;
    if (file !== undefined) {
      if (await this.editFile(file)) asked.settle({ kind: 'text', text: PLAN_ANSWERS.edited });
      return;
    }
    const above = (width: number): Line[] => [[], ...asked.view.cautions(width)];
    const typed =
      kind === 'command'
        ? this.dialogs.ask('Edit $', { initial: subject, hint: 'run', above, isAnswer: true })
        : this.dialogs.ask('Your prompt:', { placeholder: subject, hint: 'send', isAnswer: true });
    this.typingFor = asked;
    const text = await typed;
    if (text) asked.settle({ kind: 'text', text });
  }
}
