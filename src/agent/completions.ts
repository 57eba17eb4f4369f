// What may follow an `@`. The engine answers, since over ssh the files are on its machine.
import { readdir } from 'node:fs/promises';
import { perSession, type Session } from '../runtime/context.ts';
import { locate } from '../workspace/location.ts';
import { statIn } from './mentions.ts';
import { PathIndex, UNTYPABLE } from './path-index.ts';
import { loadRoster } from './roster/roster.ts';

const MOST_PATHS = 50;
/** A list is made again once it is this many times as old as it took to make, so a huge project is seldom walked. */
const KEPT_FOR = 50;
/** A key waits for a new list that is this quick to make. Otherwise it gets the old one. */
const QUICK_MS = 100;

interface Names {
  agents: string[];
  paths: PathIndex;
  madeAt: number;
  tookMs: number;
}

const cacheOf = perSession((): { names?: Names; making?: Promise<Names> } => ({}));

async function readNames(root: string): Promise<Names> {
  const start = performance.now();
  const [{ agents }, paths] = await Promise.all([loadRoster(root), PathIndex.of(root)]);
  const madeAt = performance.now();
  return { agents: agents.map(({ name }) => name), paths, madeAt, tookMs: madeAt - start };
}

function namesOf(session: Session): Names | Promise<Names> {
  const cache = cacheOf(session);
  const { names } = cache;
  if (names && performance.now() - names.madeAt < names.tookMs * KEPT_FOR) return names;
  cache.making ??= readNames(session.project.root)
    .then((made) => (cache.names = made))
    .finally(() => (cache.making = undefined));
  cache.making.catch(() => {});
  return names && names.tookMs > QUICK_MS ? names : cache.making;
}

/** For what the index lacks: ignored, new or outside the project. One level at a time, as in a shell. */
async function pathsBeginning(cwd: string, prefix: string): Promise<string[]> {
  const parent = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  const begun = prefix.slice(parent.length);
  if (!statIn(cwd, parent)) return [];
  const names = await readdir(locate(cwd, parent).real).catch((): string[] => []);
  return names
    .filter((name) => name.startsWith(begun) && (begun || !name.startsWith('.')) && !UNTYPABLE.test(name))
    .sort()
    .slice(0, MOST_PATHS)
    .map((name) => `${parent}${name}${statIn(cwd, parent + name)?.isDirectory() ? '/' : ''}`);
}

/** Agents first, then paths, written as a message takes them. */
export async function completions(session: Session, typed: string): Promise<string[]> {
  const { agents, paths } = await namesOf(session);
  const part = typed.replaceAll('\\ ', ' ');
  const indexed = /^(?:~|\.{1,2})?\//.test(part) ? [] : paths.find(part, MOST_PATHS);
  const found = indexed.length ? indexed : await pathsBeginning(session.project.root, part);
  return [
    ...agents.filter((name) => name.startsWith(typed.toLowerCase())),
    ...found.map((path) => path.replaceAll(' ', '\\ ')),
  ];
}
