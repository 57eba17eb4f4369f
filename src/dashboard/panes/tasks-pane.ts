import { muted, span, widthOf, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import { paragraphs } from '../../../widgets/text/wrap.ts';
import type { Rows } from '../../../widgets/viewport.ts';
import { nodesUnder, type TreeNode } from '../../session/tree.ts';
import { plural } from '../../text/format.ts';
import { detailLines, detailOf, nodeContent } from './details.ts';
import { LineCache, Pane, type ItemContent, type PaneContext } from './pane.ts';
import { rowHead } from './task-row.ts';
import { VisibleTree, type TreeItem } from './visible-tree.ts';

/** The tree of turns, subtasks, agents and calls. */
export class TasksPane extends Pane<TreeItem> {
  readonly name = 'Tasks';
  readonly tree: VisibleTree;
  private readonly details = new LineCache<TreeNode>();

  constructor(private readonly context: PaneContext) {
    super();
    this.tree = new VisibleTree(
      context.view.state.tree,
      context.settings,
      this.toggled,
      () => this.viewport.cursor?.item,
    );
  }

  override status(): Line {
    const jobs = this.context.view.state.liveJobs;
    return jobs ? [span(`${plural(jobs, 'job')} running`, THEME.active)] : [];
  }

  neighbour(item: TreeItem | undefined, direction: 1 | -1): TreeItem | undefined {
    return direction > 0 ? this.tree.next(item) : this.tree.previous(item);
  }

  resolve(item: TreeItem): TreeItem {
    return this.tree.resolve(item);
  }

  rows(item: TreeItem): Rows {
    const { tree, context } = this;
    const guide = this.guideFor(item.parent) + (item.parent ? (tree.siblingAfter(item) ? '├─ ' : '└─ ') : '');
    const isExpanded = tree.isExpanded(item);
    const isSelected = item === this.viewport.cursor?.item;
    const hint = isSelected && this.isExpandable(item) ? `(enter to ${isExpanded ? 'collapse' : 'expand'})` : '';
    if (item.kind === 'fold') return [[muted(`${guide}${this.foldLabel(item)} ${hint}`)]];

    const showsChildren = tree.firstChild(item) !== undefined;
    const hidesChildren = !showsChildren && (item.children.length > 0 || item.kind === 'agent');
    // The calls of steps that work side by side are mixed under their task.
    const isMixed = item.stepId && item.parent?.kind === 'subtask' && (context.view.state.record.launch?.jobs ?? 0) > 1;
    const start = [muted(guide), ...(isMixed ? [span(`${item.stepId} `, THEME.accent)] : [])];
    const head = [...start, ...rowHead(item, context, { width: this.width - widthOf(start), hidesChildren, hint })];
    const margin = muted(`${this.guideFor(item)}${showsChildren ? '│' : ' '} `);
    const text = isExpanded ? detailOf(item, context) : '';
    const width = Math.max(10, this.width - margin.text.length);
    const body = text ? this.details.linesFor(item, [text, width], () => detailLines(item, text, width)) : [];
    return { length: 1 + body.length, at: (index) => (index ? [margin, ...(body[index - 1] ?? [])] : head) };
  }

  contentOf(item: TreeItem): ItemContent {
    return item.kind === 'fold' ? { text: this.foldLabel(item) } : nodeContent(item, this.context);
  }

  /** Selects the first call that was made for a step, with all of them in sight. False if there are none. */
  showCallsOf(stepId: string): boolean {
    const calls = [...this.context.view.state.tree.nodes.values()].filter(
      (node) => (node.stepId ?? node.taskId) === stepId,
    );
    for (const call of calls) this.tree.reveal(call);
    for (const call of [calls.at(-1), calls[0]]) if (call) this.viewport.select(call);
    return calls.length > 0;
  }

  protected allItems(): TreeItem[] {
    return [...nodesUnder(this.context.view.state.tree.roots)];
  }

  protected override whenEmpty(): Line[] {
    return paragraphs('Every file read, edit and command will appear here, as a tree.', this.width, THEME.muted);
  }

  protected override isExpandable(item: TreeItem): boolean {
    return item.kind === 'fold' || item.children.length > 0 || detailOf(item, this.context) !== '';
  }

  protected override toggle(item: TreeItem): void {
    this.tree.set(item, !this.tree.isExpanded(item));
  }

  protected override reveal(item: TreeItem): void {
    this.tree.reveal(item);
  }

  private foldLabel(fold: TreeItem & { kind: 'fold' }): string {
    const uses = fold.hidden === 1 ? 'tool use' : 'tool uses';
    return this.tree.isExpanded(fold) ? `▾ ${fold.hidden} earlier ${uses}` : `+${fold.hidden} more ${uses}`;
  }

  /** The vertical guides left of a node's children: one for each ancestor that has a later sibling. */
  private guideFor(node?: TreeNode): string {
    return node?.parent ? this.guideFor(node.parent) + (this.tree.siblingAfter(node) ? '│  ' : '   ') : '';
  }
}
