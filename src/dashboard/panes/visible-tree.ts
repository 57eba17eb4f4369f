import type { Settings } from '../../config/settings.ts';
import { firstPosition } from '../../session/binary-search.ts';
import type { Tree, TreeNode } from '../../session/tree.ts';

/** A node's visible children. It is also the `+N more tool uses` item that stands for the others. */
export interface Fold {
  kind: 'fold';
  parent: TreeNode;
  kept: TreeNode[];
  hidden: number;
  /** How many children have been looked at, so that each is looked at about once. */
  seen: number;
  revision?: number;
}

export type TreeItem = TreeNode | Fold;

const NEVER_FOLDED = ['pending', 'running', 'waiting', 'failed', 'unknown'];

const isGroup = ({ kind }: TreeNode): boolean => kind === 'task' || kind === 'subtask';

export function isOnlyAgent({ parent, index }: TreeNode): boolean {
  return [index - 1, index + 1].every((beside) => parent?.children[beside]?.kind !== 'agent');
}

/** The position of the first node whose index is `index` or more. */
function positionFrom(nodes: readonly TreeNode[], index: number): number {
  return firstPosition(nodes, (node) => node.index >= index);
}

/** Which nodes of the tree are visible, and in what order. No method walks the whole tree. */
export class VisibleTree {
  /** Set by "expand all", and by undoing it. */
  private all?: boolean;
  private readonly folds = new WeakMap<TreeNode, Fold>();

  constructor(
    private readonly tree: Tree,
    private readonly settings: Settings,
    private readonly toggled: Map<TreeItem, boolean>,
    private readonly selectedItem: () => TreeItem | undefined,
  ) {}

  get isAllExpanded(): boolean {
    return this.all === true;
  }

  setAll(isExpanded: boolean): void {
    this.all = isExpanded;
    this.toggled.clear();
  }

  set(item: TreeItem, isExpanded: boolean): void {
    this.toggled.set(item, isExpanded);
  }

  isExpanded(item: TreeItem): boolean {
    if (item.kind === 'fold') return this.toggled.get(item) ?? this.all ?? false;
    return this.toggled.get(item) ?? (isGroup(item) || (this.all ?? this.settings['tasks.auto_expand']));
  }

  /** Agents that work side by side keep to a line each. One that works alone shows its calls. */
  showsChildren(node: TreeNode): boolean {
    if (node.kind !== 'agent') return !isGroup(node) || this.isExpanded(node);
    return this.isExpanded(node) || (isOnlyAgent(node) && !this.toggled.has(node));
  }

  reveal(item: TreeItem): void {
    for (let shown = this.resolve(item); shown !== item && !this.isExpanded(shown); shown = this.resolve(item))
      this.set(shown, true);
  }

  resolve(item: TreeItem): TreeItem {
    const { parent } = item;
    if (!parent) return item;
    const above = this.resolve(parent);
    if (above !== parent || !this.showsChildren(parent)) return above;
    if (item.kind === 'fold') return item;
    const siblings = this.childrenOf(parent);
    return siblings[positionFrom(siblings, item.index)] === item ? item : this.foldOf(parent);
  }

  /** The item that follows on the same level. */
  siblingAfter(item: TreeItem): TreeNode | undefined {
    const siblings = this.childrenOf(item.parent);
    return siblings[item.kind === 'fold' ? 0 : positionFrom(siblings, item.index + 1)];
  }

  firstChild(item: TreeItem): TreeItem | undefined {
    if (item.kind === 'fold' || !item.children.length || !this.showsChildren(item)) return undefined;
    const fold = this.foldOf(item);
    return fold.hidden ? fold : fold.kept[0];
  }

  next(item?: TreeItem): TreeItem | undefined {
    if (!item) return this.tree.roots[0];
    let next = this.firstChild(item);
    for (let level: TreeItem | undefined = item; level && !next; level = level.parent) next = this.siblingAfter(level);
    return next;
  }

  previous(item?: TreeItem): TreeItem | undefined {
    if (item?.kind === 'fold') return item.parent;
    const siblings = this.childrenOf(item?.parent);
    const before = siblings[(item ? positionFrom(siblings, item.index) : siblings.length) - 1];
    if (before) return this.lastUnder(before);
    const first = item?.parent && this.firstChild(item.parent);
    return first?.kind === 'fold' ? first : item?.parent;
  }

  private lastUnder(node: TreeNode): TreeItem {
    const first = this.firstChild(node);
    const last = first && this.childrenOf(node).at(-1);
    return last ? this.lastUnder(last) : (first ?? node);
  }

  private childrenOf(parent?: TreeNode): readonly TreeNode[] {
    if (!parent) return this.tree.roots;
    const fold = this.foldOf(parent);
    return this.isExpanded(fold) ? parent.children : fold.kept;
  }

  private foldOf(parent: TreeNode): Fold {
    const fold: Fold = this.folds.get(parent) ?? { kind: 'fold', parent, kept: [], hidden: 0, seen: 0 };
    this.folds.set(parent, fold);
    if (fold.revision === parent.revision) return fold;
    const candidates = [...fold.kept, ...parent.children.slice(fold.seen)];
    let newer = 0;
    const stays = (node: TreeNode): boolean =>
      node.kind !== 'tool_use' || ++newer <= this.settings['tasks.max_children'] || this.isPinned(node);
    fold.kept = candidates.reverse().filter(stays).reverse();
    fold.seen = parent.children.length;
    fold.hidden = fold.seen - fold.kept.length;
    fold.revision = parent.revision;
    return fold;
  }

  /** A node that is unfinished, failed, expanded or selected is never folded away. */
  private isPinned(node: TreeNode): boolean {
    return NEVER_FOLDED.includes(node.status) || this.toggled.get(node) === true || node === this.selectedItem();
  }
}
