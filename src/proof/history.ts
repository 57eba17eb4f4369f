// What earlier work did to the files, so that a test which one step weakens is still held against the next.
import type { Change, Entry } from '../git/objects.ts';
import { isRunnerConfig } from './test-files.ts';

/** The files that some work changed, as it found them. Null where there was no file. */
export type Earlier = ReadonlyMap<string, Entry | null>;

export const earlierOf = (changes: readonly Change[]): Map<string, Entry | null> =>
  new Map(changes.map(({ path, before }) => [path, before]));

/** The files exactly as they were before the first of these pieces of work. */
export function asBefore(works: readonly Earlier[]): Earlier {
  return new Map(works.toReversed().flatMap((work) => [...work]));
}

/** The same, but a file that one of them made is as that one left it, unless it configures the runner. */
export function asFirstSeen(works: readonly Earlier[]): Earlier {
  const first = new Map<string, Entry | null>();
  for (const [path, entry] of works.flatMap((work) => [...work])) {
    if (!first.has(path) || (first.get(path) === null && !isRunnerConfig(path))) first.set(path, entry);
  }
  return first;
}

/**
 * Tests from different times may not fit together, as when a newer test needs a newer helper. This picks the few times,
 * as indexes of `works`, that between them show each of these files in its first version.
 */
export function momentsFor(works: readonly Earlier[], files: readonly Change[]): number[] {
  const spans = files.map(({ path, before }) => {
    const seen = works.findIndex((work) => work.has(path));
    const changed = before ? works.findIndex((work) => work.get(path)) : seen;
    return { path, changed, made: seen < changed ? seen : -1 };
  });
  const moments: number[] = [];
  for (const { path, made, changed } of spans.sort((a, b) => a.changed - b.changed)) {
    const last = moments.at(-1) ?? -1;
    // A runner's configuration bears on every test that there was when it changed.
    if (changed > last && (made >= last || isRunnerConfig(path))) moments.push(changed);
  }
  return moments;
}

export interface Work {
  /** The step that did it, or null for any other work. */
  by: string | null;
  files: Earlier;
  /** Those of them that later checks are still held to. */
  held: Map<string, Entry | null>;
}

/**
 * What a step's tests are held to. A further commit is judged together with the step's earlier ones, so it may mend a
 * test that those wrote, and still answers for one that they weakened.
 */
export function heldAgainst(step: string, works: readonly Work[]): { held: Earlier[]; redone?: Earlier } {
  const first = works.findIndex(({ by }) => by === step);
  if (first < 0) return { held: works.map(({ held }) => held) };
  const isShared = (path: string): boolean =>
    works.slice(first).some(({ by, files }) => by !== step && files.has(path));
  const part = (files: Earlier, isWanted: boolean): Earlier =>
    new Map([...files].filter(([path]) => isShared(path) === isWanted));
  return {
    held: works.map(({ by, files, held }) => (by === step ? part(files, true) : held)),
    redone: part(asBefore(works.flatMap(({ by, files }) => (by === step ? [files] : []))), false),
  };
}

/** The work that has been done so far, oldest first. */
export class History {
  readonly works: Work[] = [];

  add(by: string | null, files: Earlier): void {
    if (files.size) this.works.push({ by, files, held: new Map(files) });
  }

  /** Makes the present versions of these files the ones to compare with. */
  accept(isAccepted: (path: string) => boolean): void {
    for (const { held } of this.works) for (const path of held.keys()) if (isAccepted(path)) held.delete(path);
  }

  get held(): Earlier[] {
    return this.works.map(({ held }) => held);
  }

  /** The files that these steps changed, as they were before the first of them. */
  before(steps: readonly string[]): Earlier {
    return asBefore(this.works.filter(({ by }) => by !== null && steps.includes(by)).map(({ files }) => files));
  }
}
