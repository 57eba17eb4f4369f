// What a worker changed in the user's folder in a step that it didn't finish. The next run, in whatever session, still
// holds the tests to their versions from before that, until the user edits or commits them.
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectStateFile } from '../../config/project-state.ts';
import { statsOf } from '../../files/paths.ts';
import { replaceFile } from '../../files/replace.ts';
import { WITH_CHANGES, logOf } from '../../git/log.ts';
import type { Entry, Tree } from '../../git/objects.ts';
import { Repository } from '../../git/repository.ts';
import { stateOfSession } from '../../journal/catalogue.ts';
import { sessionFolder } from '../../journal/folders.ts';
import { enginePid } from '../../journal/lock.ts';
import { stepsLeft } from '../../plan/checks.ts';
import type { Step } from '../../plan/model.ts';
import { History, type Work } from '../../proof/history.ts';
import type { Session } from '../../runtime/context.ts';
import { parseJson } from '../../text/json.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { findStep, planOf } from '../session-plan.ts';

/** Stands for a step that the plan no longer has. */
const UNKNOWN_STEP = 'earlier';

interface Unfinished {
  /** Whose checkpoints hold these trees and files. */
  session: string;
  /** The folder as it was last seen. */
  tree: Tree;
  /** Each by its step's text. */
  works: { step: string; files: [string, Entry | null][] }[];
  /** The step that a worker had begun. If it is still named here, the engine was killed. */
  active?: string;
}

const fileOf = ({ project }: Session): string => projectStateFile('unfinished', project.root, 'json');

export function saveUnfinished(session: Session, tree: Tree, all: readonly Work[], active?: Step): void {
  const works = all.flatMap(({ by, held }) => {
    const step = by === null ? undefined : findStep(session, by);
    const isUnfinished = by === UNKNOWN_STEP || (step?.run === null && step.status !== 'COMPLETED');
    return isUnfinished && held.size ? { step: step?.description ?? '', files: [...held] } : [];
  });
  const file = fileOf(session);
  if (!tree || !(works.length || active)) return rmSync(file, { force: true });
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(
    file,
    JSON.stringify({ session: session.id, tree, works, active: active?.description } satisfies Unfinished),
  );
}

/** The time after which a killed session can't have written a file. A command outlives its engine. */
function lastWriteOf(session: Session, id: string): number {
  let wasLost = false;
  const state = stateOfSession(id, (event) => (wasLost ||= event.type === 'node' && event.status === 'unknown'));
  const wasWriting = wasLost || [...(state?.tree.nodes.values() ?? [])].some(({ status }) => status === 'running');
  return (state?.updatedAt ?? 0) + (wasWriting ? session.invocation.settings['commands.timeout_s'] * 1000 : 0);
}

/** A commit from before `time` may be the worker's own. That goes by the author's date, which a rebase keeps. */
async function committedAfter(session: Session, time: number): Promise<string[]> {
  const repository = await Repository.around(session.project.root, session.invocation.env).catch(() => undefined);
  if (!repository) return [];
  const second = Math.floor(time / 1000) + 1;
  const commits = await logOf(
    repository,
    ['HEAD'],
    [...WITH_CHANGES, `--relative=${repository.prefix}`, `--max-age=${second}`],
  );
  return commits
    .filter(({ author }) => Number.parseInt(author.date) >= second)
    .flatMap(({ changes }) => changes.map(({ path }) => path));
}

async function historyOf(session: Session, { session: id, tree, works, active }: Unfinished): Promise<History> {
  const { project } = session;
  const old = id === session.id ? project : new Workspace(project.root, join(sessionFolder(id), 'checkpoints'));
  const since = await old.store.objects.diff(tree, (await old.snapshots.take()).tree);
  const lastWrite = active === undefined ? statSync(fileOf(session)).mtimeMs : lastWriteOf(session, id);
  const isWorkers = (path: string): boolean =>
    active !== undefined && (statsOf(join(project.root, path))?.ctimeMs ?? 0) <= lastWrite;
  const edited = since.map(({ path }) => path).filter((path) => !isWorkers(path));
  const released = new Set([...edited, ...(await committedAfter(session, lastWrite))]);
  const killed = { step: active ?? '', files: since.map(({ path, before }): [string, Entry | null] => [path, before]) };
  const plan = planOf(session);
  const history = new History();
  for (const { step, files } of [...works, killed]) {
    const held = files.filter(([path]) => !released.has(path) && join(project.root, path) !== plan.source?.path);
    const ids = held.flatMap(([, entry]) => entry?.id ?? []);
    for await (const [, bytes] of old.store.withBytes(old === project ? [] : ids, (blob) => blob))
      await project.store.git(['hash-object', '-w', '--stdin'], { input: bytes });
    history.add(stepsLeft(plan).find(({ description }) => description === step)?.id ?? UNKNOWN_STEP, new Map(held));
  }
  return history;
}

/** Empty if there is none, or if its session has been deleted or is still at work. */
export async function takeUnfinished(session: Session): Promise<History> {
  const file = fileOf(session);
  const found = existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Unfinished | undefined) : undefined;
  if (!found || !existsSync(join(sessionFolder(found.session), 'checkpoints'))) return new History();
  const isAtWork = found.session !== session.id && found.active !== undefined && (await enginePid(found.session));
  return isAtWork ? new History() : historyOf(session, found).catch(() => new History());
}
