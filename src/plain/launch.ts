// For `--detach` and `--dry-run` on a branch: shows the rehearsal, and stays until the run is known to be under way.
import { plainText, span } from '../../widgets/text/line.ts';
import { indent, paragraphs } from '../../widgets/text/wrap.ts';
import type { Link, Update } from '../client/link.ts';
import { errorOf } from '../client/requests.ts';
import { View } from '../client/view.ts';
import { stepsLeft } from '../plan/checks.ts';
import { findItem } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import type { Event } from '../protocol/events.ts';
import type { Intent } from '../protocol/intents.ts';
import { isBusy } from '../session/tree.ts';
import { retryCountdown } from '../session/wording.ts';
import { formatElapsed } from '../text/format.ts';
import { oneLine, sanitise } from '../text/sanitise.ts';
import { exitCodeOf, resultOf } from './result.ts';

/** How long the plan's commands may keep the user waiting for a model's first reply. */
const PATIENCE_MS = 5000;
const TICK_MS = 1000;
const CLEAR_LINE = '\r\x1b[K';
const UNDER_WAY = 'Under way. Watch it with "wilk attach", or read "wilk tasks report" later.';
const UNTRIED = 'The run begins with commands, so no model has been asked yet. "wilk doctor" tries it now.';

const asksModel = ({ run, isManual }: Step): boolean => run === null && !isManual;

/** Each line is wrapped under its own text, past a label or a mark. */
function laidOut(text: string, width: number): string {
  const lines = text.split('\n').flatMap((line) => {
    const [, label = '', rest = line] = /^(\S* {2,}|⚠ )(.*)/.exec(line) ?? [];
    return indent(paragraphs(rest, width - label.length), [span(label)]);
  });
  return lines.map((line) => `${plainText(line).trimEnd()}\n`).join('');
}

export class LaunchViewer {
  private readonly view = new View();
  private readonly notices = { info: [] as string[], warning: [] as string[] };
  private readonly isLive: boolean;
  private doing = { text: '', since: 0 };
  /** Set once there is no more to wait for. */
  private ended?: { code: number; reason?: string };
  /** Another agent may begin its reply with a call. */
  private isAgentUp = false;
  private patience?: NodeJS.Timeout;
  private wake?: () => void;

  constructor(
    private readonly link: Link,
    private readonly output: NodeJS.WriteStream,
  ) {
    this.isLive = output.isTTY && process.env.TERM !== 'dumb';
  }

  /** Gives the exit code. Unless that is 0, the run has been stopped. */
  async start(intent: Intent): Promise<number> {
    const { link, view, notices, output } = this;
    await link.open((update) => this.take(update));
    const ticker = setInterval(() => this.draw(), TICK_MS).unref();
    const reply = await link.send(intent);
    if (!reply.ok) throw errorOf(reply);
    while (!this.ended && view.hasEngine) await new Promise<void>((resolve) => (this.wake = resolve));
    clearInterval(ticker);
    clearTimeout(this.patience);
    const { code, reason } = (this.ended ??= { code: 1, reason: 'The engine stopped.' });
    if (code) await link.send({ type: 'stop' });
    const lines = [...notices.info, ...notices.warning.map((text) => `⚠ ${text}`)].map(sanitise);
    if (this.isLive) output.write(CLEAR_LINE);
    output.write(
      output.isTTY
        ? lines.map((text) => laidOut(text, output.columns || 80)).join('')
        : lines.map((text) => `${text}\n`).join(''),
    );
    if (reason) output.write(`wilk: ${sanitise(reason)}\n`);
    else if (output.isTTY && view.state.isWorking) output.write(`\n${UNDER_WAY}\n`);
    return code;
  }

  private end(code: number, reason?: string): void {
    this.ended ??= { code, reason };
    this.wake?.();
  }

  private endWithWarning(text: string): void {
    if (!this.ended) this.notices.warning.push(text);
    this.end(0);
  }

  private take(update: Update): void {
    const isNew = this.view.hasEngine !== undefined && !this.ended;
    this.view.take(update);
    if (isNew && update.kind === 'event') this.follow(update.event);
    const live = isNew && update.kind === 'live' ? update.update : undefined;
    if (live?.type === 'delta') this.end(0);
    if (live?.type === 'request' && live.retry)
      this.endWithWarning(`${live.retry.reason} ${retryCountdown(live.retry, Date.now())}.`);
    this.wake?.();
  }

  private follow(event: Event): void {
    const { turn, tree } = this.view.state;
    const node = event.type === 'node' && event.status === 'running' ? tree.nodes.get(event.id) : undefined;
    if (event.type === 'notice') this.notices[event.level === 'info' ? 'info' : 'warning'].push(event.text);
    else if (event.type === 'message' && event.role === 'assistant') this.end(0);
    else if (event.type === 'question') this.endWithWarning(`It waits for you: ${oneLine(event.subject, 200)}`);
    else if (event.type === 'turn' && turn && !isBusy(event)) this.end(exitCodeOf(resultOf(turn)), turn.reason);
    else if (event.type === 'run' && event.step) this.followStep(event.step.id, event.move);
    else if (event.type === 'acp_session') this.isAgentUp = true;
    else if (event.type === 'node_opened' && event.kind === 'tool_use' && this.isAgentUp) this.end(0);
    else if (node && !this.view.state.isRunTurn) this.show(`Rehearsing${node.command ? `: ${node.command}` : ''}`);
  }

  private followStep(id: string, move: string): void {
    const { plan } = this.view.state;
    const step = findItem(plan, id)?.step;
    if (!plan || !step) return;
    const { mode } = this.view.state;
    const hasWorker = Boolean(mode?.connected || mode?.agent);
    const isUnanswered = asksModel(step) && hasWorker && step.status !== 'COMPLETED' && step.reason !== undefined;
    if (move === 'RELEASE' && isUnanswered)
      this.end(1, `Step ${id} got no reply, so the run is stopped. ${step.reason}`);
    if (move !== 'ASSIGN') return;
    if (!stepsLeft(plan).some(asksModel)) return this.end(0);
    const isReplyNext = asksModel(step) && !step.isCheckOnly;
    this.show(isReplyNext ? 'Waiting for the first reply' : `Step ${id}`);
    if (isReplyNext) clearTimeout(this.patience);
    else this.patience ??= setTimeout(() => this.endWithWarning(UNTRIED), PATIENCE_MS);
  }

  private show(text: string): void {
    if (text === this.doing.text) return;
    this.doing = { text, since: Date.now() };
    if (this.isLive) this.draw();
    else this.output.write(`${oneLine(text, 200)}\n`);
  }

  private draw(): void {
    const { doing, output } = this;
    if (!this.isLive || !doing.text) return;
    const elapsed = formatElapsed(Date.now() - doing.since);
    output.write(`${CLEAR_LINE}⋯ ${oneLine(doing.text, (output.columns || 80) - elapsed.length - 6)}  ${elapsed}`);
  }
}
