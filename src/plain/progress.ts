import { stepsOf } from '../plan/items.ts';
import { tally } from '../plan/queries.ts';
import { displayTitle } from '../plan/title.ts';
import { isLead } from '../protocol/conversations.ts';
import type { Event, EventOf } from '../protocol/events.ts';
import type { Live } from '../protocol/live.ts';
import { changesPlan } from '../session/run.ts';
import type { Question, SessionState } from '../session/state.ts';
import { STEP_MARKS, countMarks, describeDone, describeMark, isOutcome, markOfStep } from '../session/step-marks.ts';
import { agentOf, isBusy, type TreeNode } from '../session/tree.ts';
import type { RecordedTurn } from '../session/turn.ts';
import {
  ALL_READS,
  CUSTOM_PROMPT,
  MARKS,
  callNameOf,
  closingMark,
  closingParts,
  commandsOfAll,
  offerOfAll,
  promptOf,
  retryCountdown,
} from '../session/wording.ts';
import { oneLine, reveal, sanitise } from '../text/sanitise.ts';

const FAILURE_LINES = 40;

function indentOf(node: TreeNode): string {
  return node.parent?.parent ? `  ${indentOf(node.parent)}` : '';
}

export function questionText(question: Question): string {
  const { kind, prompt, subject, asker, warnings = [], notes = [], always, all, reads, options = [] } = question;
  const menu = [prompt, subject, ...[CUSTOM_PROMPT, ...options].map((option, index) => `  ${index + 1}. ${option}`)];
  const lines = [
    asker && `${asker} asks:`,
    ...(kind === 'plan' ? [`\n${subject}\n`] : []),
    ...notes,
    ...warnings.map((warning) => `⚠ ${warning}`),
    ...(kind === 'choice' ? menu : [kind === 'command' ? `$ ${subject}` : kind !== 'plan' && subject]),
    always && `"always" allows ${always}`,
    reads && `"reads" allows ${ALL_READS}`,
    all !== undefined && all > 1 && offerOfAll(all),
    `${promptOf(question)} `,
  ];
  return reveal(lines.filter(Boolean).join('\n'));
}

export function closingText(turn: RecordedTurn): string {
  const line = `${closingMark(turn)} ${closingParts(turn).join(' · ')}`;
  return sanitise(turn.reason ? `${turn.reason}\n${line}` : line);
}

/** Plain mode's progress output, a line at a time. */
export class ProgressPrinter {
  /** For each running command: how many lines of its output are out, and the unfinished one. */
  private readonly printed = new Map<string, { count: number; rest: string }>();
  /** A reply is progress only once more work follows it. The last one goes to standard output instead. */
  private heldReply = '';
  private planLine = '';
  private waitsUntil = 0;
  private stepLine = '';
  private readonly listedCommands = new Set<string>();

  constructor(
    private readonly state: SessionState,
    private readonly write: (text: string) => void,
    private readonly isQuiet = false,
  ) {}

  event(event: Event): void {
    if (event.type === 'message' && isLead(event.agent) && event.role === 'assistant' && event.text.trim()) {
      if (!event.continues) this.releaseReply();
      this.heldReply += event.text;
    } else if (event.type === 'node_opened' || event.type === 'question') this.releaseReply();
    else if (event.type === 'node') this.node(this.state.tree.nodes.get(event.id));
    else if (event.type === 'notice') this.line(event.text);
    else if (changesPlan(event)) this.plan(event);
    else if (event.type === 'turn' && !isBusy(event)) this.heldReply = '';
  }

  live(update: Live): void {
    // Agents that wait for one rate limit share a line.
    if (update.type === 'request' && update.retry && update.retry.at !== this.waitsUntil) {
      this.waitsUntil = update.retry.at;
      this.line(`${update.retry.reason} ${retryCountdown(update.retry, Date.now())}.`);
    }
    if (update.type !== 'output') return;
    // A trial that is meant to fail would fill the log with errors that are none.
    const { purpose } = this.state.tree.nodes.get(update.node) ?? {};
    if (this.isQuiet || purpose === 'earlier_code' || purpose === 'spoilt_code') return;
    const lines = update.text.split('\n');
    const rest = lines.pop() ?? '';
    const skipped = update.firstLine - (this.printed.get(update.node)?.count ?? 0);
    if (skipped > 0) this.line(`  … ${skipped} lines`);
    for (const line of lines.slice(Math.max(0, -skipped))) this.line(`  ${line}`);
    this.printed.set(update.node, { count: update.firstLine + lines.length, rest });
  }

  /** Before a question that offers "all": what that approves, unless all of it has been listed already. */
  listCommands({ all = 0 }: Question): void {
    const commands = all > 1 ? commandsOfAll(this.state.plan) : [];
    if (commands.every(({ command }) => this.listedCommands.has(command))) return;
    this.line("The plan's commands:");
    for (const { label, command } of commands) {
      this.listedCommands.add(command);
      this.line(`  ${label}${reveal(command).replaceAll('\n', '\n      ')}`);
    }
  }

  private releaseReply(): void {
    if (this.heldReply) this.line(this.heldReply.trim());
    this.heldReply = '';
  }

  private node(node: TreeNode | undefined): void {
    if (!node || node.status === 'waiting' || node.status === 'pending') return;
    if (node.status === 'running' && node.kind === 'tool_use' && node.command === undefined) return;
    if (node.status !== 'running') {
      const rest = this.printed.get(node.id)?.rest;
      if (rest) this.line(`  ${rest}`);
      this.printed.delete(node.id);
      const output = this.isQuiet && node.status === 'failed' ? (node.result ?? '').split('\n') : [];
      for (const line of output.slice(-FAILURE_LINES)) this.line(`  ${line}`);
    }
    this.line(
      `${indentOf(node)}${agentOf(node)}${MARKS[node.status]} ${callNameOf(node)}${node.summary ? `  ${oneLine(node.summary)}` : ''}`,
    );
  }

  private step({ task, step = stepsOf({ ...task, steps: [] })[0] }: EventOf<'plan_item'>): void {
    const { plan } = this.state;
    if (!plan || !step) return;
    const mark = markOfStep(plan, step);
    const line = `${STEP_MARKS[mark].symbol} ${step.id} ${oneLine(displayTitle(step), 120)}  ${describeMark(mark, step)}`;
    if (isOutcome(mark) && line !== this.stepLine) this.line(line);
    this.stepLine = line;
  }

  private plan(event: Event): void {
    if (event.type === 'plan_item') this.step(event);
    const { plan = { tasks: [] } } = this.state;
    const { done, total } = tally(plan.tasks);
    const line = `Plan: ${done}/${total} done${done ? `, ${describeDone(countMarks(plan))}` : ''}`;
    if (line !== this.planLine && !this.isQuiet) this.line(line);
    this.planLine = line;
  }

  private line(text: string): void {
    this.write(`${sanitise(text)}\n`);
  }
}
