import { TextBuffer, edit } from '../../../widgets/editor/buffer.ts';
import { editorView } from '../../../widgets/editor/view.ts';
import type { Prompt } from '../../../widgets/panes/dashboard-layout.ts';
import type { Key } from '../../../widgets/terminal/keyboard.ts';
import { muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';
import { wrap } from '../../../widgets/text/wrap.ts';
import type { QuestionSpec } from '../../protocol/questions.ts';
import { parseSlash } from '../../session/slash.ts';
import { isExit, parseAnswer, parseBang } from '../../session/typed.ts';
import { promptOf } from '../../session/wording.ts';
import { formatCount } from '../../text/format.ts';
import { Completer, type CompletionHost } from './completion.ts';
import { Recall } from './recall.ts';
import { stack } from './dialogs.ts';
import type { OpenQuestion, QuestionPrompts } from './questions.ts';

export interface ComposerHost extends CompletionHost {
  /** A message, a `run:` line, a slash command or `exit`. */
  send(text: string): void;
  flash(text: string): void;
}

const MAX_DRAFT_LINES = 10;
const MAX_DRAFT_LENGTH = 1_000_000;

function choicesOf({ kind, always, all, reads, options = [] }: QuestionSpec): string {
  if (kind === 'choice') return 'a number';
  if (kind === 'plan') return 'y, u, edit';
  return ['y', kind === 'command' && 'edit', always && 'always', reads && 'reads', all && 'all', ...options]
    .filter(Boolean)
    .join(', ');
}

/** The input line: a draft, or the answer to the question that was on screen when it was begun. */
export class Composer {
  readonly buffer = new TextBuffer();
  readonly history = new Recall();
  readonly completion: Completer;
  private begunFor?: OpenQuestion;
  private onScreen?: OpenQuestion;
  /** The sentence that one more Enter gives as the reason for a no. */
  private offeredReason?: string;

  constructor(
    private readonly questions: QuestionPrompts,
    private readonly host: ComposerHost,
  ) {
    this.completion = new Completer(this.buffer, host);
  }

  get isEmpty(): boolean {
    return this.buffer.text === '';
  }

  /** The question that the keys now answer. */
  get answering(): OpenQuestion | undefined {
    const asked = this.questions.current;
    return asked === (this.isEmpty ? this.onScreen : this.begunFor) ? asked : undefined;
  }

  /** Call before each key, since any of them may begin a draft. */
  noteKey({ name }: Key): void {
    if (this.isEmpty) this.begunFor = this.onScreen;
    if (name !== 'enter') this.offeredReason = undefined;
  }

  /** A draft can't begin with a space: it would look empty, yet disable the panes' keys. */
  edit(key: Key): void {
    if (key.text && this.buffer.text.length + key.text.length > MAX_DRAFT_LENGTH) {
      this.host.flash(
        `A message holds ${formatCount(MAX_DRAFT_LENGTH)} characters at most. Save that to a file, and name it with @.`,
      );
    } else if (!this.isEmpty || key.text?.trim() !== '') edit(this.buffer, key);
  }

  /** Puts text back in the input. It never counts as an answer to the open question. */
  restore(text: string): void {
    this.buffer.set(this.isEmpty ? text : `${text}\n${this.buffer.text}`);
    this.begunFor = undefined;
  }

  clear(): void {
    this.buffer.set('');
    this.history.reset();
    this.offeredReason = undefined;
  }

  submit(): void {
    const { text } = this.buffer;
    const { begunFor, answering, host } = this;
    const isCommand = isExit(text) || (parseSlash(text) ?? parseBang(text)) !== undefined;
    if (answering && !isCommand) {
      this.answer(answering, text);
    } else if (begunFor && parseAnswer(text, begunFor.question)) {
      this.clear();
      host.flash('That question is no longer open, so your answer was not used.');
    } else {
      this.clear();
      if (!text.trim()) return;
      if (!isExit(text)) this.history.keep(text.trim());
      host.send(text.trim());
    }
  }

  /** A sentence may as well mean "yes, and…", so it declines only on a second Enter. */
  private answer(asked: OpenQuestion, text: string): void {
    const isSentence = /\S\s+\S/.test(text);
    if (this.questions.answer(asked, this.offeredReason === text ? `no ${text}` : text)) return this.clear();
    this.offeredReason = isSentence ? text : undefined;
    this.host.flash(
      isSentence
        ? 'That is no answer. Enter again declines with it as the reason; ^U clears it.'
        : `That is no answer. ^U clears it; type ${choicesOf(asked.question)}, or n and a reason.`,
    );
  }

  view(width: number, height: number, placeholder: string): Prompt {
    const asked = (this.onScreen = this.questions.current);
    const prompt = asked ? [span(`${promptOf(asked.question)} `, bold(THEME.attention))] : [];
    const label = this.answering ? prompt : [span('› ', bold(THEME.accent))];
    const most = Math.max(1, Math.min(MAX_DRAFT_LINES, asked ? Math.floor(height / 3) : height));
    const input = editorView(this.buffer, label, width, most, asked ? '' : placeholder);
    const held: Line[] =
      asked && !this.answering ? wrap([...prompt, muted('send or clear your draft first')], width).slice(0, 1) : [];
    let room = height - input.lines.length;
    const take = (lines: Line[]): Line[] => lines.slice(0, Math.max(0, (room -= lines.length) + lines.length));
    const [waiting, offers] = [take(held), take(this.completion.lines(width, Math.max(0, room)))];
    const gap = asked ? [] : take([[]]);
    return { ...stack([...gap, ...waiting, ...offers], input), question: asked?.view };
  }

  /** While a dialog has the input, no question is on screen. */
  hide(): void {
    this.onScreen = undefined;
  }
}
