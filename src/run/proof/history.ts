// Reading the baseline's history, which has for each step the files that it changed, as it found them.
import { isRunnerConfig } from './test-files.ts';
import type { Earlier } from './watcher.ts';

/** The files exactly as they were before the first of these steps. */
export function asBefore(steps: readonly Earlier[]): Earlier {
  return new Map(steps.toReversed().flatMap((step) => [...step]));
}

/** The same, but a file that one of the steps made is as that step left it, unless it configures the runner. */
export function asFirstSeen(steps: readonly Earlier[]): Earlier {
  const first: Earlier = new Map();
  for (const [path, version] of steps.flatMap((step) => [...step])) {
    if (!first.has(path) || (first.get(path) === null && !isRunnerConfig(path))) first.set(path, version);
  }
  return first;
}

/**
 * A few steps such that each of these files was as first seen when one of them began. A runner's configuration gets the
 * step that changed it, since it bears on every test that there was by then.
 */
export function momentsFor(steps: readonly Earlier[], files: readonly { path: string; before?: unknown }[]): number[] {
  const spans = files.map(({ path, before }) => {
    const seen = steps.findIndex((step) => step.has(path));
    const changed = before ? steps.findIndex((step) => step.get(path)) : seen;
    return { path, changed, made: seen < changed ? seen : -1 };
  });
  const moments: number[] = [];
  for (const { path, made, changed } of spans.sort((a, b) => a.changed - b.changed)) {
    const last = moments.at(-1) ?? -1;
    if (changed > last && (made >= last || isRunnerConfig(path))) moments.push(changed);
  }
  return moments;
}
