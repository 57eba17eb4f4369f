// The order of a plan's steps. It has no circles, whatever is written, and doesn't depend on what is done.
import { componentsOf, ranksIn, targetsFirst, type Digraph } from './digraph.ts';
import type { Plan, Step, Task } from './model.ts';
import { REASONS, Waits, type Reason, type Wait } from './waits.ts';

/** A written wait that lies on a circle. */
export interface Circle {
  id: string;
  /** The step or task that it names, or undefined for a wave. */
  through?: string;
  reason: Reason;
  /** Whether this is where the circle was cut. */
  isCut: boolean;
}

export class PlanGraph {
  /** The ids in an order that one job can work them in: the file's, with what is waited for pulled forward. */
  readonly order: string[];
  readonly circles: Circle[] = [];
  private readonly ids: string[];
  private readonly indexes: Map<string, number>;
  /** Those of each step and group. */
  private readonly waits: Wait[][];
  /** Steps and groups, each after all that it waits for. */
  private readonly sorted: number[];
  private readonly chains: number[];
  private readonly listed = { after: new Map<number, string[]>(), needs: new Map<number, string[]>() };

  constructor(plan: Plan) {
    const { steps, all, count } = new Waits(plan);
    this.ids = steps.map(({ id }) => id);
    this.indexes = new Map(this.ids.map((id, index) => [id, index]));
    this.waits = Array.from({ length: count }, (): Wait[] => []);
    const cut = REASONS.flatMap((reason) => this.addUnlessCircular(all.filter((wait) => wait.reason === reason)));
    this.sorted = targetsFirst(this.digraph());
    this.keepTurns(cut);
    this.order = this.sorted.flatMap((vertex) => this.ids[vertex] ?? []);
    this.chains = this.waits.map(() => 0);
    for (const from of this.sorted.toReversed()) {
      const chain = (this.chains[from] = (this.chains[from] ?? 0) + Number(from < steps.length));
      for (const { to } of this.waits[from] ?? []) this.chains[to] = Math.max(this.chains[to] ?? 0, chain);
    }
  }

  /** The steps that a step waits for. Those of one wave or `[P]` batch share one array. */
  after(id: string): readonly string[] {
    return this.list(this.indexes.get(id) ?? -1, 'after');
  }

  /** Those of `after` whose failure holds it back: what is written, and the order within its task. */
  needs(id: string): readonly string[] {
    return this.list(this.indexes.get(id) ?? -1, 'needs');
  }

  /** The number of steps in the longest chain that starts with this one. */
  chain(id: string): number {
    return this.chains[this.indexes.get(id) ?? -1] ?? 0;
  }

  /** Each step that needs a failed one, at any remove, with the failed step that it goes back to. */
  heldBack(hasFailed: (id: string) => boolean): Map<string, string> {
    const causes: (string | undefined)[] = this.waits.map(() => undefined);
    const held = new Map<string, string>();
    for (const vertex of this.sorted) {
      const id = this.ids[vertex];
      const wait = this.waits[vertex]?.find(({ to, reason }) => reason !== 'earlier task' && causes[to] !== undefined);
      const cause = wait && causes[wait.to];
      causes[vertex] = id !== undefined && hasFailed(id) ? id : cause;
      if (id !== undefined && cause !== undefined && causes[vertex] !== id) held.set(id, cause);
    }
    return held;
  }

  /** The open steps that wait for no open one, at any remove, in `order`. A step that is skipped or held isn't open. */
  ready(isOpen: (id: string) => boolean): string[] {
    return this.rounds(isOpen)[0] ?? [];
  }

  /** Gives a function to call as each open step is done. It gives the steps that this has made ready. */
  follow(isOpen: (id: string) => boolean): (done: string) => string[] {
    const open = this.ids.map(isOpen);
    const unmet = new Int32Array(this.waits.length);
    const waiters = this.waits.map((): number[] => []);
    for (const from of this.sorted) {
      const waits = this.waits[from]?.filter(({ to }) => open[to] || unmet[to]) ?? [];
      unmet[from] = waits.length;
      for (const { to } of waits) waiters[to]?.push(from);
    }
    return (done) => {
      const index = this.indexes.get(done) ?? -1;
      const passed = open[index] && !unmet[index] ? [index] : [];
      open[index] = false;
      const freed: string[] = [];
      for (const vertex of passed) {
        for (const waiter of waiters[vertex] ?? []) {
          unmet[waiter] = (unmet[waiter] ?? 0) - 1;
          if (unmet[waiter]) continue;
          if (open[waiter]) freed.push(this.ids[waiter] ?? '');
          else passed.push(waiter);
        }
      }
      return freed;
    };
  }

  /** How many open steps would be at work at once, at most, if all took equally long. */
  width(isOpen: (id: string) => boolean = () => true): number {
    return this.rounds(isOpen).reduce((most, { length }) => Math.max(most, length), 0);
  }

  /** The open steps, by the length of the longest chain of open steps that each waits for. */
  private rounds(isOpen: (id: string) => boolean): string[][] {
    const ends = new Int32Array(this.waits.length);
    const rounds: string[][] = [];
    for (const vertex of this.sorted) {
      let start = 0;
      for (const { to } of this.waits[vertex] ?? []) start = Math.max(start, ends[to] ?? 0);
      const id = this.ids[vertex];
      const takesTime = id !== undefined && isOpen(id);
      if (takesTime) (rounds[start] ??= []).push(id);
      ends[vertex] = start + Number(takesTime);
    }
    return rounds;
  }

  private digraph(): Digraph {
    return this.waits.map((waits) => waits.map(({ to }) => to));
  }

  /** Of those that lie on a circle, leaves out the ones that go against the order so far, and gives them. */
  private addUnlessCircular(added: readonly Wait[]): Wait[] {
    if (!added.length) return [];
    const soFar = this.digraph();
    for (const wait of added) this.waits[wait.from]?.push(wait);
    const components = componentsOf(this.digraph());
    const circular = added.filter(({ from, to }) => components[from] === components[to]);
    if (!circular.length) return [];
    const ranks = ranksIn(targetsFirst(soFar));
    const cut = new Set(circular.filter(({ from, to }) => (ranks[to] ?? 0) >= (ranks[from] ?? 0)));
    for (const from of new Set([...cut].map((wait) => wait.from))) {
      this.waits[from] = this.waits[from]?.filter((wait) => !cut.has(wait)) ?? [];
    }
    for (const wait of circular) {
      const { from, to, reason } = wait;
      if (reason !== 'after' && reason !== 'depends') continue;
      const through = this.ids[to] ?? (reason === 'after' ? this.list(to, 'after')[0]?.split('.')[0] : undefined);
      this.circles.push({ id: this.ids[from] ?? '', through, reason, isCut: cut.has(wait) });
    }
    return [...cut];
  }

  /** A step that was pulled forward still takes its turn after the steps that it was not pulled past. */
  private keepTurns(cut: readonly Wait[]): void {
    const pulled = new Set(cut.flatMap(({ from, reason }) => (reason.endsWith('task') ? [from] : [])));
    const ranks = ranksIn(this.sorted);
    const earlier: number[] = [];
    for (const step of this.ids.keys()) {
      const start = this.waits[step]?.find(({ reason }) => reason === 'group')?.to ?? step;
      while ((ranks[earlier.at(-1) ?? -1] ?? -1) > (ranks[step] ?? 0)) earlier.pop();
      const to = earlier.at(-1);
      if (to !== undefined && (ranks[to] ?? 0) < (ranks[start] ?? 0) && pulled.delete(start)) {
        const isSameTask = this.ids[to]?.split('.')[0] === this.ids[step]?.split('.')[0];
        this.waits[start]?.push({ from: start, to, reason: isSameTask ? 'same task' : 'earlier task' });
      }
      earlier.push(step);
    }
  }

  /** Groups nest two deep at most. */
  private list(vertex: number, kind: 'after' | 'needs'): string[] {
    let ids = this.listed[kind].get(vertex);
    if (ids) return ids;
    const lists = (this.waits[vertex] ?? [])
      .filter(({ reason }) => kind === 'after' || reason !== 'earlier task')
      .map(({ to }) => (to < this.ids.length ? this.ids.slice(to, to + 1) : this.list(to, kind)));
    ids = lists.length === 1 && lists[0] ? lists[0] : [...new Set(lists.flat())];
    this.listed[kind].set(vertex, ids);
    return ids;
  }
}

function isSameItem(a: Step | Task, b?: Step | Task): boolean {
  if (a === b) return true;
  const textOf = (item: Step | Task): string => ('title' in item ? item.title : item.description);
  return a.id === b?.id && textOf(a) === textOf(b) && a.wave === b.wave && a.after?.join() === b.after?.join();
}

function isSameTask(a: Task, b?: Task): boolean {
  if (a === b) return true;
  const isAlike = isSameItem(a, b) && a.steps.length === b?.steps.length;
  return isAlike && a.steps.every((step, place) => isSameItem(step, b.steps[place]));
}

let latest: { tasks: readonly Task[]; graph: PlanGraph } | undefined;

/** The same object for as long as only the statuses of a plan change. */
export function graphOf(plan: Plan): PlanGraph {
  const { tasks } = plan;
  const isSame =
    latest?.tasks.length === tasks.length && tasks.every((task, index) => isSameTask(task, latest?.tasks[index]));
  latest = { tasks, graph: latest && isSame ? latest.graph : new PlanGraph(plan) };
  return latest.graph;
}
