import type { Settings } from '../../config/settings.ts';
import type { Tree, TreeNode } from '../../session/tree.ts';

/** A row's children as they are shown. It is also the `+N more tool uses` row that stands for the others. */
export interface Fold {
  kind: 'fold';
  parent: TreeNode;
  kept: TreeNode[];
  hidden: number;
  /** How many children have been looked at, so that each is looked at about once. */
  seen: number;
  revision?: number;
}

export type Row = TreeNode | Fold;

const NEVER_FOLDED = ['pending', 'running', 'waiting', 'failed', 'unknown'];

const isGroup = ({ kind }: TreeNode): boolean => kind === 'task' || kind === 'subtask';

export function worksAlone({ parent, index }: TreeNode): boolean {
  return [index - 1, index + 1].every((beside) => parent?.children[beside]?.kind !== 'agent');
}

/** The position of the first node whose index is `index` or more. */
function positionFrom(nodes: readonly TreeNode[], index: number): number {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((nodes[middle]?.index ?? 0) < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Which rows of the tree are in sight, and in what order. Every question is answered without walking the tree. */
export class Outline {
  /** Set by "expand all", and by undoing it. */
  private all?: boolean;
  private readonly folds = new WeakMap<TreeNode, Fold>();

  constructor(
    private readonly tree: Tree,
    private readonly settings: Settings,
    private readonly chosen: Map<Row, boolean>,
    private readonly selectedRow: () => Row | undefined,
  ) {}

  get isAllExpanded(): boolean {
    return this.all === true;
  }

  setAll(isExpanded: boolean): void {
    this.all = isExpanded;
    this.chosen.clear();
  }

  set(row: Row, isExpanded: boolean): void {
    this.chosen.set(row, isExpanded);
  }

  isExpanded(row: Row): boolean {
    if (row.kind === 'fold') return this.chosen.get(row) ?? this.all ?? false;
    return this.chosen.get(row) ?? (isGroup(row) || (this.all ?? this.settings['tasks.auto_expand']));
  }

  /** Agents that work side by side keep to a line each. One that works alone shows its calls. */
  showsChildren(node: TreeNode): boolean {
    if (node.kind !== 'agent') return !isGroup(node) || this.isExpanded(node);
    return this.isExpanded(node) || (worksAlone(node) && !this.chosen.has(node));
  }

  reveal(row: Row): void {
    for (let shown = this.resolve(row); shown !== row && !this.isExpanded(shown); shown = this.resolve(row))
      this.set(shown, true);
  }

  resolve(row: Row): Row {
    const { parent } = row;
    if (!parent) return row;
    const above = this.resolve(parent);
    if (above !== parent || !this.showsChildren(parent)) return above;
    if (row.kind === 'fold') return row;
    const siblings = this.childrenOf(parent);
    return siblings[positionFrom(siblings, row.index)] === row ? row : this.foldOf(parent);
  }

  /** The row that follows on the same level. */
  siblingAfter(row: Row): TreeNode | undefined {
    const siblings = this.childrenOf(row.parent);
    return siblings[row.kind === 'fold' ? 0 : positionFrom(siblings, row.index + 1)];
  }

  firstChild(row: Row): Row | undefined {
    if (row.kind === 'fold' || !row.children.length || !this.showsChildren(row)) return undefined;
    const fold = this.foldOf(row);
    return fold.hidden ? fold : fold.kept[0];
  }

  next(row?: Row): Row | undefined {
    if (!row) return this.tree.roots[0];
    let next = this.firstChild(row);
    for (let level: Row | undefined = row; level && !next; level = level.parent) next = this.siblingAfter(level);
    return next;
  }

  previous(row?: Row): Row | undefined {
    if (row?.kind === 'fold') return row.parent;
    const siblings = this.childrenOf(row?.parent);
    const before = siblings[(row ? positionFrom(siblings, row.index) : siblings.length) - 1];
    if (before) return this.lastUnder(before);
    const first = row?.parent && this.firstChild(row.parent);
    return first?.kind === 'fold' ? first : row?.parent;
  }

  private lastUnder(node: TreeNode): Row {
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

  /** What the user is looking at doesn't vanish under them. */
  private isPinned(node: TreeNode): boolean {
    return NEVER_FOLDED.includes(node.status) || this.chosen.get(node) === true || node === this.selectedRow();
  }
}
