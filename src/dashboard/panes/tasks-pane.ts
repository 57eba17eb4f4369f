import { muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import { paragraphs } from '../../../widgets/text/wrap.ts';
import type { Rows } from '../../../widgets/viewport.ts';
import { nodesUnder, type TreeNode } from '../../session/tree.ts';
import { plural } from '../../text/format.ts';
import { detailLines, detailOf, subjectOfNode } from './details.ts';
import { Outline, type Row } from './outline.ts';
import { Pane, type PaneContext, type Subject } from './pane.ts';
import { Recent } from './recent.ts';
import { rowHead } from './task-row.ts';

/** The tree of turns, subtasks, agents and calls. */
export class TasksPane extends Pane<Row> {
  readonly name = 'Tasks';
  readonly outline: Outline;
  private readonly details = new Recent<TreeNode>();

  constructor(private readonly context: PaneContext) {
    super();
    this.outline = new Outline(
      context.view.state.tree,
      context.settings,
      this.chosen,
      () => this.viewport.cursor?.item,
    );
  }

  override status(): Line {
    const jobs = this.context.view.state.liveJobs;
    return jobs ? [span(`${plural(jobs, 'job')} running`, THEME.active)] : [];
  }

  neighbour(row: Row | undefined, direction: 1 | -1): Row | undefined {
    return direction > 0 ? this.outline.next(row) : this.outline.previous(row);
  }

  resolve(row: Row): Row {
    return this.outline.resolve(row);
  }

  rows(row: Row): Rows {
    const { outline, context } = this;
    const guide = this.guideFor(row.parent) + (row.parent ? (outline.siblingAfter(row) ? '├─ ' : '└─ ') : '');
    const isExpanded = outline.isExpanded(row);
    const isSelected = row === this.viewport.cursor?.item;
    const hint = isSelected && this.isExpandable(row) ? `(enter to ${isExpanded ? 'collapse' : 'expand'})` : '';
    if (row.kind === 'fold') return [[muted(`${guide}${this.foldLabel(row)} ${hint}`)]];

    const showsChildren = outline.firstChild(row) !== undefined;
    const hidesChildren = !showsChildren && (row.children.length > 0 || row.kind === 'agent');
    const head = [muted(guide), ...rowHead(row, context, { width: this.width - guide.length, hidesChildren, hint })];
    const margin = muted(`${this.guideFor(row)}${showsChildren ? '│' : ' '} `);
    const text = isExpanded ? detailOf(row, context) : '';
    const width = Math.max(10, this.width - margin.text.length);
    const body = text ? this.details.linesFor(row, [text, width], () => detailLines(row, text, width)) : [];
    return { length: 1 + body.length, at: (index) => (index ? [margin, ...(body[index - 1] ?? [])] : head) };
  }

  subjectOf(row: Row): Subject {
    return row.kind === 'fold' ? { text: this.foldLabel(row) } : subjectOfNode(row, this.context);
  }

  /** Selects the first call that was made for a step, with all of them in sight. False if there are none. */
  showCallsOf(stepId: string): boolean {
    const calls = [...this.context.view.state.tree.nodes.values()].filter(
      (node) => (node.stepId ?? node.taskId) === stepId,
    );
    for (const call of calls) this.outline.reveal(call);
    for (const call of [calls.at(-1), calls[0]]) if (call) this.viewport.select(call);
    return calls.length > 0;
  }

  protected everything(): Row[] {
    return [...nodesUnder(this.context.view.state.tree.roots)];
  }

  protected override whenEmpty(): Line[] {
    return paragraphs('Every file read, edit and command will appear here, as a tree.', this.width, THEME.muted);
  }

  protected override isExpandable(row: Row): boolean {
    return row.kind === 'fold' || row.children.length > 0 || detailOf(row, this.context) !== '';
  }

  protected override toggle(row: Row): void {
    this.outline.set(row, !this.outline.isExpanded(row));
  }

  protected override reveal(row: Row): void {
    this.outline.reveal(row);
  }

  private foldLabel(fold: Row & { kind: 'fold' }): string {
    const uses = fold.hidden === 1 ? 'tool use' : 'tool uses';
    return this.outline.isExpanded(fold) ? `▾ ${fold.hidden} earlier ${uses}` : `+${fold.hidden} more ${uses}`;
  }

  /** The lines that pass a node's children on their way to its own and its ancestors' later siblings. */
  private guideFor(node?: TreeNode): string {
    return node?.parent ? this.guideFor(node.parent) + (this.outline.siblingAfter(node) ? '│  ' : '   ') : '';
  }
}
