import { displayTitle } from '../plan/title.ts';
import type { Event } from '../protocol/events.ts';
import { isLead } from '../protocol/conversations.ts';
import { oneLine } from '../text/sanitise.ts';
import { Log } from './log.ts';
import { reportOutlineOf } from '../report/outline.ts';
import { assignedStep } from '../session/run.ts';
import type { SessionState } from '../session/state.ts';
import { agentOf, isBusy, type TreeNode } from '../session/tree.ts';

/** The fold that the Log pane and the exports show. Apply each event to the state first. */
export class Transcript {
  readonly entries = new Log();
  /** Of the newest run: the step that an entry belongs to, and each step's entries, by their positions. */
  readonly stepAt = new Map<number, string>();
  readonly entriesOfStep = new Map<string, number[]>();
  /** The ids of commands that have an entry and have not ended, so that an edit or a start makes no second one. */
  private readonly listed = new Set<string>();
  /** The steps that have begun in this turn. */
  private readonly announced = new Set<string>();

  constructor(private readonly state: SessionState) {}

  /** Every command, oldest first. */
  get commands(): TreeNode[] {
    return [...this.entries].flatMap((entry) => (entry.kind === 'command' ? entry.node : []));
  }

  apply(event: Event): void {
    const position = this.entries.length;
    if (event.type === 'run' && event.move === 'START')
      for (const map of [this.stepAt, this.entriesOfStep]) map.clear();
    this.add(event);
    if (event.type === 'node' && !isBusy(event) && event.status !== 'pending') this.listed.delete(event.id);
    const id = this.entries.length > position && this.state.run.status === 'running' && this.stepOf(event);
    if (!id) return;
    this.stepAt.set(position, id);
    if (!this.entriesOfStep.get(id)?.push(position)) this.entriesOfStep.set(id, [position]);
  }

  private stepOf(event: Event): string | undefined {
    if (event.type === 'message') return assignedStep(this.state.run, event.agent);
    if (event.type === 'node') return this.state.tree.nodes.get(event.id)?.stepId;
    if (event.type === 'plan_item') return (event.step ?? event.task).id;
    return event.type === 'notice' ? /^Step (\d+(?:\.\d+)?) /.exec(event.text)?.[1] : undefined;
  }

  private add(event: Event): void {
    if (event.type === 'message' && isLead(event.agent)) {
      const { role, text, reasoning } = event;
      if (role === 'user') this.entries.push({ kind: 'user', text });
      if (role === 'assistant' && (text.trim() || reasoning)) this.entries.push({ kind: 'reply', text, reasoning });
    } else if (event.type === 'notice') {
      this.entries.push({ kind: 'notice', level: event.level, text: event.text });
    } else if (event.type === 'node' && event.command !== undefined) {
      this.listCommand(this.state.tree.nodes.get(event.id));
    } else if (event.type === 'node' && event.view === 'diff' && event.status === 'completed') {
      const node = this.state.tree.nodes.get(event.id);
      if (node) this.note(`${agentOf(node)}${node.name}  ${node.summary ?? ''}`);
    } else if (event.type === 'plan_item' && event.step?.state === 'doing' && this.state.plan?.source) {
      const { id } = event.step;
      if (!this.announced.has(id)) this.note(`Step ${id}: ${oneLine(displayTitle(event.step), 120)}`);
      this.announced.add(id);
    } else if (event.type === 'turn' && !isBusy(event) && this.state.turn) {
      this.announced.clear();
      this.report();
      this.entries.push({ kind: 'closing', turn: this.state.turn });
    }
  }

  /** A run in place ends with its report. After a failure that is one line, so that the failure stays in sight. */
  private report(): void {
    const { state } = this;
    const outline = state.isRunTurn && !state.record.branch ? reportOutlineOf(state) : undefined;
    if (outline) this.entries.push({ kind: 'report', outline, isWhole: state.status === 'completed' });
  }

  private note(text: string): void {
    this.entries.push({ kind: 'notice', level: 'info', text });
  }

  private listCommand(node: TreeNode | undefined): void {
    if (!node || this.listed.has(node.id)) return;
    this.listed.add(node.id);
    this.entries.push({ kind: 'command', node });
  }
}
