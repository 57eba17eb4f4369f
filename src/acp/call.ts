import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { AcpAgent } from '../config/acp-agents.ts';
import { analyseCommand } from '../policy/analysis.ts';
import { judge } from '../policy/judge.ts';
import { onlyReads } from '../policy/read-only.ts';
import type { ChangeLog } from '../runtime/change-log.ts';
import type { NodeContext, WorkContext } from '../runtime/context.ts';
import { interruptNode, runNode } from '../runtime/nodes.ts';
import { warn } from '../runtime/notices.ts';
import { outcomeOfError, type Outcome } from '../runtime/outcome.ts';
import { oneLine } from '../text/sanitise.ts';
import { commandNode } from '../tools/command.ts';
import { LiveOutput } from '../tools/commands/output.ts';
import { policyOf } from '../tools/commands/session-policy.ts';
import { fileDiffsOf, type FileDiff } from './file-diffs.ts';
import { diffDetailOf, outcomeOfCall } from './outcome.ts';
import { confirmCall, type Rejection } from './permission.ts';
import * as said from './report.ts';

/** Some agents call a command running just before they ask about it. */
const ASKING_MS = 250;

const NOT_NOW: Outcome = {
  status: 'skipped',
  summary: 'Not while a plan is drafted',
  result: 'Only read and search for now, and answer with the plan.',
};

/** What the calls of one prompt share. */
export interface CallScope {
  context: WorkContext & { mayOnlyRead?: boolean };
  agent: AcpAgent;
  isConfined: boolean;
  changes: ChangeLog;
  /** Aborted once the prompt has been cancelled. */
  cancelled: AbortSignal;
  /** Called with the output of a call that failed. */
  onFailure(output: string): void;
  /** Called before a call's node appears. */
  onOpen(): void;
  /** Called when the user stops one call, which an agent can't do but by ending its turn. */
  onInterrupt(): void;
}

type Ending = 'reported' | 'unreported' | Rejection;

/** One call of another agent, as a node of the tree. It appears once the agent has said what it is. */
export class AgentCall {
  isEnded = false;
  private report: said.CallReport;
  private node?: { context: NodeContext; end: (ending: Ending) => void; ended: Promise<unknown> };
  private permission?: 'asked' | 'given';
  private isStarted = false;
  /** It was under way when the prompt was cancelled, though Wilk may have heard of it only later. */
  private wasInterrupted = false;
  private startTimer?: NodeJS.Timeout;
  private live?: LiveOutput;
  /** The output that has been shown, if the agent sends all of it each time. */
  private shown: string | undefined = '';
  /** As they were when the user was asked, before the files changed. */
  private diffs?: FileDiff[];

  constructor(
    private readonly scope: CallScope,
    toolCallId: string,
  ) {
    this.report = { toolCallId };
  }

  /** Whether it may be doing something at this moment. */
  get isAtWork(): boolean {
    const { nodes } = this.scope.context.session.state.tree;
    return this.node !== undefined && !this.isEnded && nodes.get(this.node.context.node)?.status !== 'waiting';
  }

  /** Whether the agent has reason to say nothing: its command runs, or it waits for the user. */
  get isAwaited(): boolean {
    return !this.isEnded && (this.permission === 'asked' || this.command !== undefined);
  }

  get label(): string {
    const { command, report } = this;
    if (command !== undefined) return commandNode(command).name;
    const inside = `${this.scope.context.workspace.seenRoot}/`;
    const paths = said.pathsOf(report).map((path) => (path.startsWith(inside) ? path.slice(inside.length) : path));
    return said.callLabel(report, paths);
  }

  /** Whether its command may have outlived a cancel. */
  get mayStillRun(): boolean {
    return this.wasInterrupted || (this.isAtWork && this.command !== undefined);
  }

  get command(): string | undefined {
    return said.commandOf(this.report, this.scope.context.workspace.seenRoot, this.isEnded || !!this.permission);
  }

  update(update: ToolCallUpdate): void {
    if (this.isEnded) return;
    this.report = said.mergeReports(this.report, update);
    const { status, kind } = this.report;
    const isOver = status === 'completed' || status === 'failed';
    this.isEnded = isOver;
    this.wasInterrupted ||= this.scope.cancelled.aborted && this.command !== undefined;
    const isKnown = kind === 'execute' ? this.command : said.pathsOf(this.report).length || status === 'in_progress';
    if (isKnown || isOver) this.open();
    if (!this.node) return;
    if (this.permission !== 'asked' && this.command !== undefined) this.showOutput(said.addedOutputOf(update));
    if (isOver) this.end('reported');
    else if (status === 'in_progress') this.startTimer ??= setTimeout(() => this.start(), ASKING_MS);
  }

  /**
   * Puts the agent's request to the rules and the user. Undefined means that it may go ahead. `isAlone` tells whether no
   * other call is at work.
   */
  async confirm(update: ToolCallUpdate, isAlone: () => boolean): Promise<Rejection | undefined> {
    // opencode asks about a command's outside folders first, as a call of no particular kind.
    const isCommand = this.scope.isConfined && update.kind === 'other' && said.valueAt(update.rawInput, 'command');
    this.report = said.mergeReports(this.report, isCommand ? { ...update, kind: 'execute' } : update);
    this.permission = 'asked';
    const { context, end } = this.open();
    const rejection = await this.ask(context, isAlone).catch((error: unknown) => outcomeOfError(context.signal, error));
    if (rejection) {
      this.isEnded = true;
      end(rejection);
      return rejection;
    }
    this.permission = 'given';
    this.start();
    return undefined;
  }

  /** Ends it, if the agent never did. Resolves once its node has ended. */
  async finish(): Promise<void> {
    this.isEnded = true;
    this.end('unreported');
    await this.node?.ended;
  }

  /** A question that is still open is withdrawn, which ends the node. */
  private end(ending: Ending): void {
    if (this.node && this.permission === 'asked') interruptNode(this.scope.context.session, this.node.context.node);
    else this.node?.end(ending);
  }

  private async ask(context: NodeContext, isAlone: () => boolean): Promise<Rejection | undefined> {
    const { agent, changes, isConfined } = this.scope;
    if (this.scope.context.mayOnlyRead && this.mayWrite()) return NOT_NOW;
    if (said.changesFiles(this.report)) this.diffs = fileDiffsOf(this.report, context.workspace);
    const asking: NodeContext = {
      ...context,
      // A bare start would keep the node from taking its facts.
      start: (facts) => facts && context.start(facts),
      // What changes while the agent waits for an answer is the user's doing, and no undo may take it back.
      async confirm(request) {
        if (request.ruling !== 'ask' || context.session.invocation.unattended || !isAlone())
          return context.confirm(request);
        await changes.recordRest();
        return context.confirm(request).finally(() => (isAlone() ? changes.begin() : undefined));
      },
    };
    const rejection = await confirmCall(asking, agent.name, this.report, isConfined);
    const written = (this.diffs ?? []).map(({ file }) => file).filter(({ isOutside }) => !(isConfined && isOutside));
    if (!rejection) await changes.expectWrites(written);
    context.signal.throwIfAborted();
    return rejection;
  }

  private open(): NonNullable<AgentCall['node']> {
    if (this.node) return this.node;
    const { scope, report, command } = this;
    const spec = { kind: 'tool_use', name: this.label, toolName: said.toolOf(report) } as const;
    let [context, end] = [undefined as NodeContext | undefined, (_ending: Ending): void => {}];
    const ending = new Promise<Ending>((resolve) => (end = resolve));
    scope.onOpen();
    // What the agent still does after an interrupt has to be shown too.
    const signal = scope.context.signal.aborted ? new AbortController().signal : scope.context.signal;
    const ended = runNode(
      { ...scope.context, signal },
      command === undefined ? spec : commandNode(command),
      async (inner) => {
        context = inner;
        inner.signal.addEventListener('abort', () => {
          if (this.isEnded || this.permission === 'asked') return;
          this.wasInterrupted = true;
          scope.onInterrupt();
        });
        return this.conclude(inner, await ending);
      },
    );
    return (this.node = { context: context as NodeContext, end, ended: ended.then(() => {}) });
  }

  private mayWrite(): boolean {
    const { command, report } = this;
    return command === undefined ? said.changesFiles(report) : !onlyReads(analyseCommand(command));
  }

  private start(): void {
    clearTimeout(this.startTimer);
    if (this.isStarted || this.permission === 'asked' || !this.node) return;
    this.isStarted = true;
    const { context } = this.node;
    const { command } = this;
    const writes = this.mayWrite() && !context.workspace.worktree ? 'tracked' : undefined;
    if (command !== undefined) this.scope.changes.expectCommand(command);
    context.start({ command, writes, name: this.label });
  }

  private showOutput(added?: string): void {
    const { shown, node, report } = this;
    // Until it runs, a call's text is its description.
    const whole = shown === undefined || (report.status ?? 'pending') === 'pending' ? '' : said.outputOf(report);
    if (!node || (added === undefined && (!whole || whole === shown))) return;
    this.start();
    const continues = added !== undefined || whole.startsWith(shown ?? '');
    if (!continues) this.live?.end();
    if (!continues || !this.live) this.live = new LiveOutput(node.context);
    this.live.add(Buffer.from(added ?? whole.slice(continues ? shown?.length : 0)));
    this.shown = added === undefined ? whole : undefined;
  }

  private async conclude(context: NodeContext, ending: Ending): Promise<Outcome> {
    clearTimeout(this.startTimer);
    this.live?.end();
    const { changes, agent } = this.scope;
    if (typeof ending !== 'string') {
      const { ranInstead, ...outcome } = ending;
      if (!ranInstead) return { ...outcome, ...diffDetailOf(this.diffs) };
      return { ...outcome, name: commandNode(outcome.command ?? '').name, files: await changes.record(context) };
    }
    // A call that failed with no exit code may have been refused by the agent's own rules.
    const hasRun =
      ending === 'reported'
        ? this.report.status === 'completed' || said.exitCodeIn(this.report) !== undefined
        : this.isStarted;
    this.start();
    const mayWrite = this.mayWrite();
    const files = mayWrite ? await changes.record(context) : undefined;
    const unaskedBy = mayWrite && hasRun && !this.permission ? agent.name : undefined;
    if (unaskedBy) this.warnIfDenied(context);
    const { report, command, diffs, wasInterrupted, live = new LiveOutput(context) } = this;
    const known = { report, command, diffs, output: live.output, isReported: ending === 'reported', wasInterrupted };
    if (report.status === 'failed' || said.exitCodeIn(report)) this.scope.onFailure(said.outputOf(report));
    // The call is kept until the prompt ends, to tell its late updates from a new call's, but its bulk is not.
    [this.report, this.live, this.diffs, this.shown] = [{ toolCallId: report.toolCallId }, undefined, undefined, ''];
    return { ...(await outcomeOfCall(context, agent, changes, known)), files, unaskedBy };
  }

  private warnIfDenied(context: NodeContext): void {
    const { command = '', scope } = this;
    const { deniedBy } = judge(analyseCommand(command), 'model', policyOf(context));
    if (!deniedBy) return;
    const what = `${scope.agent.name} ran a command without asking, so the deny rule "${deniedBy}" could not stop it`;
    warn(context.session, `${what}: ${oneLine(command, 120)}`);
  }
}
