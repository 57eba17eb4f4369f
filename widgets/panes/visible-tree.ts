import { firstPosition } from '../../src/text/binary-search.ts';

export interface ToolNode<Node> {
  kind: 'task' | 'subtask' | 'agent' | 'tool_use' | 'operation';
  status: string;
  parent?: Node;
  children: readonly Node[];
  /** Its place among its siblings. */
  index: number;
  /** Changes when a child is added or changes. */
  revision: number;
}

export interface Forest<Node> {
  readonly roots: readonly Node[];
  /** Whether calls begin expanded. */
  readonly expandsCalls: boolean;
  /** How many of a node's latest calls stay out of its fold. */
  readonly mostCalls: number;
}

/** A node's visible children. It is also the `+N more tool uses` item that stands for the others. */
export interface Fold<Node> {
  kind: 'fold';
  parent: Node;
  kept: Node[];
  hidden: number;
  /** How many children have been looked at, so that each is looked at about once. */
  seen: number;
  revision?: number;
}

export type TreeItem<Node> = Node | Fold<Node>;

export const isFold = <Node extends ToolNode<Node>>(item: TreeItem<Node>): item is Fold<Node> => item.kind === 'fold';

const NEVER_FOLDED = ['pending', 'running', 'waiting', 'failed', 'unknown'];

const isGroup = ({ kind }: ToolNode<unknown>): boolean => kind === 'task' || kind === 'subtask';

export function isOnlyAgent<Node extends ToolNode<Node>>({ parent, index }: Node): boolean {
  return [index - 1, index + 1].every((beside) => parent?.children[beside]?.kind !== 'agent');
}

/** The position of the first node whose index is `index` or more. */
function positionFrom(nodes: readonly ToolNode<unknown>[], index: number): number {
  return firstPosition(nodes, (node) => node.index >= index);
}

/** Which nodes of the tree are visible, and in what order. No method walks the whole tree. */
export class VisibleTree<Node extends ToolNode<Node>> {
  /** Set by "expand all", and by undoing it. */
  private all?: boolean;
  private readonly folds = new WeakMap<Node, Fold<Node>>();

  constructor(
    private readonly tree: Forest<Node>,
    private readonly toggled: Map<TreeItem<Node>, boolean>,
    private readonly selectedItem: () => TreeItem<Node> | undefined,
  ) {}

  get isAllExpanded(): boolean {
    return this.all === true;
  }

  setAll(isExpanded: boolean): void {
    this.all = isExpanded;
    this.toggled.clear();
  }

  set(item: TreeItem<Node>, isExpanded: boolean): void {
    this.toggled.set(item, isExpanded);
  }

  isExpanded(item: TreeItem<Node>): boolean {
    if (isFold(item)) return this.toggled.get(item) ?? this.all ?? false;
    return this.toggled.get(item) ?? (isGroup(item) || (this.all ?? this.tree.expandsCalls));
  }

  /** Agents that work side by side keep to a line each. One that works alone shows its calls. */
  showsChildren(node: Node): boolean {
    if (node.kind !== 'agent') return !isGroup(node) || this.isExpanded(node);
    return this.isExpanded(node) || (isOnlyAgent(node) && !this.toggled.has(node));
  }

  reveal(item: TreeItem<Node>): void {
    for (let shown = this.resolve(item); shown !== item && !this.isExpanded(shown); shown = this.resolve(item))
      this.set(shown, true);
  }

  resolve(item: TreeItem<Node>): TreeItem<Node> {
    const { parent } = item;
    if (!parent) return item;
    const above = this.resolve(parent);
    if (above !== parent || !this.showsChildren(parent)) return above;
    if (isFold(item)) return item;
    const siblings = this.childrenOf(parent);
    return siblings[positionFrom(siblings, item.index)] === item ? item : this.foldOf(parent);
  }

  /** The item that follows on the same level. */
  siblingAfter(item: TreeItem<Node>): Node | undefined {
    const siblings = this.childrenOf(item.parent);
    return siblings[isFold(item) ? 0 : positionFrom(siblings, item.index + 1)];
  }

  firstChild(item: TreeItem<Node>): TreeItem<Node> | undefined {
    if (isFold(item) || !item.children.length || !this.showsChildren(item)) return undefined;
    const fold = this.foldOf(item);
    return fold.hidden ? fold : fold.kept[0];
  }

  next(item?: TreeItem<Node>): TreeItem<Node> | undefined {
    if (!item) return this.tree.roots[0];
    let next = this.firstChild(item);
    for (let level: TreeItem<Node> | undefined = item; level && !next; level = level.parent)
      next = this.siblingAfter(level);
    return next;
  }

  previous(item?: TreeItem<Node>): TreeItem<Node> | undefined {
    if (item && isFold(item)) return item.parent;
    const siblings = this.childrenOf(item?.parent);
    const before = siblings[(item ? positionFrom(siblings, item.index) : siblings.length) - 1];
    if (before) return this.lastUnder(before);
    const first = item?.parent && this.firstChild(item.parent);
    return first && isFold(first) ? first : item?.parent;
  }

  private lastUnder(node: Node): TreeItem<Node> {
    const first = this.firstChild(node);
    const last = first && this.childrenOf(node).at(-1);
    return last ? this.lastUnder(last) : (first ?? node);
  }

  private childrenOf(parent?: Node): readonly Node[] {
    if (!parent) return this.tree.roots;
    const fold = this.foldOf(parent);
    return this.isExpanded(fold) ? parent.children : fold.kept;
  }

  private foldOf(parent: Node): Fold<Node> {
    const fold: Fold<Node> = this.folds.get(parent) ?? { kind: 'fold', parent, kept: [], hidden: 0, seen: 0 };
    this.folds.set(parent, fold);
    if (fold.revision === parent.revision) return fold;
    const candidates = [...fold.kept, ...parent.children.slice(fold.seen)];
    let newer = 0;
    const stays = (node: Node): boolean =>
      node.kind !== 'tool_use' || ++newer <= this.tree.mostCalls || this.isPinned(node);
    fold.kept = candidates.reverse().filter(stays).reverse();
    fold.seen = parent.children.length;
    fold.hidden = fold.seen - fold.kept.length;
    fold.revision = parent.revision;
    return fold;
  }

  /** A node that is unfinished, failed, expanded or selected is never folded away. */
  private isPinned(node: Node): boolean {
    return NEVER_FOLDED.includes(node.status) || this.toggled.get(node) === true || node === this.selectedItem();
  }
}
