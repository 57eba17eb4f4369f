// A directed graph on the numbers from 0, as each one's list of targets. All is linear, and nothing recurses.
export type Digraph = readonly (readonly number[])[];

/** Walks depth first from each root in turn. Gives what each root newly reached, targets before their sources. */
function walk(graph: Digraph, roots: Iterable<number>): number[][] {
  const nextEdge = new Int32Array(graph.length).fill(-1);
  const trees: number[][] = [];
  for (const root of roots) {
    if (nextEdge[root] !== -1) continue;
    nextEdge[root] = 0;
    const [path, finished]: [number[], number[]] = [[root], []];
    for (let from = path.at(-1); from !== undefined; from = path.at(-1)) {
      const edge = nextEdge[from] ?? 0;
      const to = graph[from]?.[edge];
      nextEdge[from] = edge + 1;
      if (to === undefined) {
        path.pop();
        finished.push(from);
      } else if (nextEdge[to] === -1) {
        nextEdge[to] = 0;
        path.push(to);
      }
    }
    trees.push(finished);
  }
  return trees;
}

/** In numerical order, except that a vertex's targets are pulled in front of it. */
export function targetsFirst(graph: Digraph): number[] {
  return walk(graph, graph.keys()).flat();
}

/** Each vertex's place in `order`. */
export function ranksIn(order: readonly number[]): number[] {
  const ranks = order.map(() => 0);
  for (const [rank, vertex] of order.entries()) ranks[vertex] = rank;
  return ranks;
}

/** Gives the same number to vertices that lie on a circle together. This is Kosaraju's algorithm. */
export function componentsOf(graph: Digraph): number[] {
  const reversed = graph.map((): number[] => []);
  for (const [from, targets] of graph.entries()) for (const to of targets) reversed[to]?.push(from);
  const components = graph.map(() => 0);
  for (const [number, members] of walk(reversed, targetsFirst(graph).reverse()).entries()) {
    for (const vertex of members) components[vertex] = number;
  }
  return components;
}
