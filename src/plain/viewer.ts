import type { Link, Update } from '../client/link.ts';
import { View } from '../client/view.ts';
import type { BranchFacts } from '../protocol/branch-facts.ts';
import type { Intent } from '../protocol/intents.ts';
import { reportOutlineOf } from '../report/outline.ts';
import type { Question, SessionState } from '../session/state.ts';
import { forgetEndedNode } from '../session/tree.ts';
import type { RecordedTurn } from '../session/turn.ts';
import { sanitise } from '../text/sanitise.ts';
import { askInPlain } from './ask.ts';
import type { InputLines } from './input-lines.ts';
import { eventLine, planChangeLine, resultLine } from './json-lines.ts';
import { ProgressPrinter, closingText } from './progress.ts';
import { publicPlan, type PublicPlan } from '../report/public-json.ts';
import { reportText } from '../report/terminal.ts';
import { exitCodeOf, resultOf, type RunResult } from './result.ts';

const toStderr = (text: string): void => void process.stderr.write(text);

function printJson(line: object | undefined): void {
  if (line) process.stdout.write(`${JSON.stringify(line)}\n`);
}

function remedyFor({ kind }: Question): string {
  const canBeWaived = kind === 'command' || kind === 'write';
  return `Answer on standard input${canBeWaived ? ', or see --no-confirm and --sandbox' : ''}.`;
}

export interface PlainFormat {
  json?: boolean;
  /** Shows a command's output only if that fails, and no closing line. A report follows. */
  isQuiet?: boolean;
  /** Unless it has none, and then a quiet turn that falls short ends with its reason. */
  hasNoReport?: boolean;
  readBranch?(state: SessionState): Promise<BranchFacts | undefined>;
}

/** A viewer for pipes and scripts: progress and questions on stderr, the reply or the JSON lines on stdout. */
export class PlainViewer {
  readonly view = new View();
  /** Set once the user has typed `exit` at a question. */
  hasQuit = false;
  /** The last thing that the model said, in any turn. */
  lastReply = '';
  private readonly printer: ProgressPrinter;
  private asking?: { id: string; controller: AbortController };
  private unanswered?: Question;
  private last?: { result: RunResult; text: string; turn?: RecordedTurn };
  private printedPlan?: PublicPlan;
  private wake?: () => void;

  constructor(
    private readonly link: Link,
    private readonly input: InputLines,
    private readonly format: PlainFormat,
  ) {
    this.printer = new ProgressPrinter(this.view.state, toStderr, format.isQuiet);
  }

  open(): Promise<void> {
    return this.link.open((update) => this.take(update));
  }

  /** Sends an intent, or with none follows the turn under way, and reports how that ends. Gives the exit code. */
  async work(intent?: Intent): Promise<number> {
    const { state } = this.view;
    const earlier = intent && !state.isWorking ? state.turn : undefined;
    this.unanswered = undefined;
    const reply = intent && (await this.link.send(intent));
    if (reply && !reply.ok) return this.fail(reply.usage ? 'usage' : 'failed', reply.text);
    if (reply?.text) toStderr(`${sanitise(reply.text)}\n`);

    while (state.hasWorkAhead && this.view.hasEngine) {
      this.askIfNeeded();
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
    if (state.isWorking)
      return this.fail('failed', `The engine stopped. "wilk --resume ${state.id}" carries on from there.`);
    return state.turn && state.turn !== earlier ? this.report(state.turn, await this.format.readBranch?.(state)) : 0;
  }

  /** Prints the whole plan and the `result` line, which come last however many turns there were. */
  finish(): void {
    const { result = 'completed', text = '', turn } = this.last ?? {};
    const { state } = this.view;
    if (!this.format.json) return;
    if (state.plan) this.printPlan(publicPlan(state.plan), true);
    printJson(resultLine(state, turn, result === 'usage' ? 'failed' : result, text));
  }

  private fail(result: RunResult, text: string): number {
    toStderr(`wilk: ${sanitise(text)}\n`);
    this.last = { result, text };
    return exitCodeOf(result);
  }

  private report(turn: RecordedTurn, facts?: BranchFacts): number {
    const result = turn.status === 'completed' && this.unanswered ? 'stopped' : resultOf(turn);
    this.last = { result, turn, text: turn.status === 'completed' ? turn.reply : (turn.reason ?? turn.reply) };
    if (!this.format.json && turn.reply) process.stdout.write(`${sanitise(turn.reply).trimEnd()}\n`);
    if (!this.format.isQuiet) toStderr(`${closingText(turn)}\n`);
    else if (this.format.hasNoReport && turn.status !== 'completed')
      toStderr(`${sanitise(turn.reason ?? closingText(turn))}\n`);
    const { state } = this.view;
    const outline =
      state.isRunTurn && state.record.branch && !this.format.hasNoReport
        ? reportOutlineOf(state, { facts })
        : undefined;
    if (outline) toStderr(`\n${reportText(outline, process.stderr)}`);
    if (this.unanswered) toStderr(`A question went unanswered. ${remedyFor(this.unanswered)}\n`);
    return exitCodeOf(result);
  }

  private take(update: Update): void {
    const isNew = this.view.hasEngine !== undefined;
    const { state } = this.view;
    const planBefore = state.plan;
    this.view.take(update);
    this.lastReply = state.turn?.reply || this.lastReply;
    if (update.kind === 'notice') toStderr(`${sanitise(update.text)}\n`);
    if (isNew && update.kind === 'event') {
      if (this.format.json) printJson(eventLine(state, update.event));
      if (this.format.json && state.plan && state.plan !== planBefore)
        this.printPlan(publicPlan(state.plan), update.event.type === 'plan');
      if (!this.format.json || update.event.type === 'notice') this.printer.event(update.event);
    }
    if (update.kind === 'event') forgetEndedNode(state.tree, update.event);
    if (isNew && update.kind === 'live' && !this.format.json) this.printer.live(update.update);
    if (this.asking && !state.questions.has(this.asking.id)) {
      this.asking.controller.abort();
      this.asking = undefined;
    }
    this.wake?.();
  }

  private printPlan(plan: PublicPlan, isWhole: boolean): void {
    printJson(isWhole || !this.printedPlan ? { type: 'plan', plan } : planChangeLine(plan, this.printedPlan));
    this.printedPlan = plan;
  }

  private askIfNeeded(): void {
    const { question } = this.view.state;
    if (question && !this.asking) void this.ask(question);
  }

  private async ask(question: Question): Promise<void> {
    const controller = new AbortController();
    this.asking = { id: question.id, controller };
    this.printer.listCommands(question);
    const answer = await askInPlain(question, this.input, toStderr, controller.signal);
    if (controller.signal.aborted) return;
    if (answer === 'exit') this.hasQuit = true;
    // An unanswered limit or manual step already ends the turn with its own reason, and a plan is kept.
    else if (answer.kind === 'nobody' && !['limit', 'step', 'plan'].includes(question.kind)) this.unanswered = question;
    const reply = await this.link.send(
      answer === 'exit' ? { type: 'interrupt' } : { type: 'answer', id: question.id, answer },
    );
    if (!reply.ok) toStderr(`${sanitise(reply.text)}\n`);
  }
}
