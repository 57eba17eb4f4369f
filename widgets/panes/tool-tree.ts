import { plural } from '../../src/text/format.ts';
import type { BlessedScreen } from '../element.ts';
import { RecentCache } from '../recent-cache.ts';
import { detailLines, type Detail } from '../text/detail.ts';
import { muted, span, widthOf, type Line } from '../text/line.ts';
import { THEME } from '../text/style.ts';
import { paragraphs } from '../text/wrap.ts';
import type { Rows } from '../viewport.ts';
import { callLine, type CallRow } from './call-row.ts';
import { ListPane, type ItemFacts } from './list-pane.ts';
import { VisibleTree, isFold, type Fold, type Forest, type ToolNode, type TreeItem } from './visible-tree.ts';

export interface ToolTreeSource<Node, Facts> extends Forest<Node> {
  readonly runningJobs: number;
  now(): number;
  /** In the order that they are shown in. */
  allNodes(): Node[];
  row(node: Node, hidesChildren: boolean): CallRow;
  /** Goes before the row, where the calls of several steps are mixed. */
  labelOf(node: Node): string | undefined;
  /** What the row shows when it is expanded. */
  detailOf(node: Node): Detail;
  factsOf(node: Node): Facts;
}

const WHEN_EMPTY = 'Every file read, edit and command will appear here, as a tree.';

/** Turns, subtasks, agents and their calls, with a gauge for each call that knows how far it is. */
export class ToolTree<Node extends ToolNode<Node>, Facts extends ItemFacts> extends ListPane<
  TreeItem<Node>,
  Facts | ItemFacts
> {
  readonly name = 'Tasks';
  readonly tree: VisibleTree<Node>;
  private readonly details = new RecentCache<Node, Line[]>();

  constructor(
    screen: BlessedScreen,
    private readonly source: ToolTreeSource<Node, Facts>,
  ) {
    super(screen);
    this.tree = new VisibleTree(source, this.toggled, () => this.viewport.cursor?.item);
  }

  override render(): void {
    if (!this.layOut()) return;
    const { roots, runningJobs } = this.source;
    const lines = roots.length ? this.visibleLines() : paragraphs(WHEN_EMPTY, this.inner.width, THEME.muted);
    this.writeList(lines, runningJobs ? [span(`${plural(runningJobs, 'job')} running`, THEME.active)] : []);
  }

  neighbour(item: TreeItem<Node> | undefined, direction: 1 | -1): TreeItem<Node> | undefined {
    return direction > 0 ? this.tree.next(item) : this.tree.previous(item);
  }

  resolve(item: TreeItem<Node>): TreeItem<Node> {
    return this.tree.resolve(item);
  }

  rows(item: TreeItem<Node>): Rows {
    const { tree, source } = this;
    const guide = this.guideFor(item.parent) + (item.parent ? (tree.siblingAfter(item) ? '├─ ' : '└─ ') : '');
    const isExpanded = tree.isExpanded(item);
    const isSelected = item === this.viewport.cursor?.item;
    const hint = isSelected && this.isExpandable(item) ? `(enter to ${isExpanded ? 'collapse' : 'expand'})` : '';
    if (isFold(item)) return [[muted(`${guide}${this.foldLabel(item)} ${hint}`)]];

    const showsChildren = tree.firstChild(item) !== undefined;
    const call = source.row(item, !showsChildren && (item.children.length > 0 || item.kind === 'agent'));
    const label = source.labelOf(item);
    const start = [muted(guide), ...(label ? [span(`${label} `, THEME.accent)] : [])];
    const head = [...start, ...callLine(call, this.inner.width - widthOf(start), source.now(), hint)];
    const margin = muted(`${this.guideFor(item)}${showsChildren ? '│' : ' '} `);
    const body = isExpanded ? this.bodyOf(item, Math.max(10, this.inner.width - margin.text.length)) : [];
    return { length: 1 + body.length, at: (index) => (index ? [margin, ...(body[index - 1] ?? [])] : head) };
  }

  /** Selects the first of the nodes, with as many of them in sight as fit. */
  showNodes(nodes: readonly Node[]): void {
    for (const node of nodes) this.tree.reveal(node);
    for (const node of [nodes.at(-1), nodes[0]]) if (node) this.viewport.select(node);
  }

  protected factsOf(item: TreeItem<Node>): Facts | ItemFacts {
    return isFold(item) ? { text: this.foldLabel(item) } : this.source.factsOf(item);
  }

  protected allItems(): Node[] {
    return this.source.allNodes();
  }

  protected override isExpandable(item: TreeItem<Node>): boolean {
    return isFold(item) || item.children.length > 0 || this.source.detailOf(item).text !== '';
  }

  protected override toggleItem(item: TreeItem<Node>): void {
    this.tree.set(item, !this.tree.isExpanded(item));
  }

  protected override reveal(item: TreeItem<Node>): void {
    this.tree.reveal(item);
  }

  private bodyOf(node: Node, width: number): Line[] {
    const detail = this.source.detailOf(node);
    return detail.text ? this.details.get(node, [detail.text, width], () => detailLines(detail, width)) : [];
  }

  private foldLabel(fold: Fold<Node>): string {
    const uses = fold.hidden === 1 ? 'tool use' : 'tool uses';
    return this.tree.isExpanded(fold) ? `▾ ${fold.hidden} earlier ${uses}` : `+${fold.hidden} more ${uses}`;
  }

  /** The vertical guides left of a node's children: one for each ancestor that has a later sibling. */
  private guideFor(node?: Node): string {
    return node?.parent ? this.guideFor(node.parent) + (this.tree.siblingAfter(node) ? '│  ' : '   ') : '';
  }
}
