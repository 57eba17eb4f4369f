// A snapshot can't tell who changed a file while a command ran. The journals of the user's other sessions can.
import { resolve } from 'node:path';
import { everySession, type ListedSession } from '../journal/catalogue.ts';
import { journalFile } from '../journal/folders.ts';
import { JournalReader } from '../journal/reader.ts';
import type { EventOf } from '../protocol/events.ts';
import type { Session } from '../runtime/context.ts';
import { isBusy } from '../session/tree.ts';
import { CLOCK_SLACK_MS } from '../workspace/checkpoints/uncopied.ts';
import { statsOf, isWithin } from '../files/paths.ts';

interface Period {
  from: number;
  to: number;
}

/** When other sessions wrote each file, and when they ran commands whose writes in `folder` went unrecorded. */
interface Activity {
  writes: Map<string, Period[]>;
  commands: (Period & { folder: string })[];
}

const overlap = (a: Period, b: Period): boolean => a.from <= b.to && b.from <= a.to;

function readActivity({ id, cwd }: ListedSession, { writes, commands }: Activity): void {
  const running = new Map<string, EventOf<'node'>>();
  let [planFile, restoringSince] = ['', 0];
  const wrote = (files: { path: string }[], from: number, to: number): void => {
    for (const path of files.map((file) => resolve(cwd, file.path))) writes.get(path)?.push({ from, to });
  };
  new JournalReader(journalFile(id)).read((event) => {
    const { time } = event;
    if (event.type === 'plan') planFile = event.plan.source?.save ? event.plan.source.path : '';
    if (event.type === 'plan_item' && planFile) wrote([{ path: planFile }], time, time);
    if (event.type === 'restoring') restoringSince = time;
    if (event.type === 'restored') wrote(event.revisions, restoringSince || time, time);
    if (event.type === 'checkpoint' && !event.workspace) wrote(event.revisions, event.since ?? time, time);
    if (event.type !== 'node') return;
    if (event.writes) running.set(event.id, event);
    const start = running.get(event.id);
    if (!start || isBusy(event)) return;
    running.delete(event.id);
    if (start.writes === 'untracked') commands.push({ folder: cwd, from: start.time, to: time });
  });
  for (const { time } of running.values()) commands.push({ folder: cwd, from: time, to: Infinity });
}

/** Those files of `checkpoints` that another session may have written while this one's command ran. */
export async function writtenByOthers(
  { id, project }: Session,
  checkpoints: readonly EventOf<'checkpoint'>[],
): Promise<Set<string>> {
  const changes = checkpoints.flatMap(({ revisions, since, time, isSingleFile }) =>
    since === undefined || isSingleFile
      ? []
      : revisions.map(({ path }) => ({ path, absolute: resolve(project.root, path), from: since, to: time })),
  );
  const [first, last] = [changes[0], changes.at(-1)];
  if (!first || !last) return new Set();

  const activity: Activity = { writes: new Map(changes.map(({ absolute }) => [absolute, []])), commands: [] };
  for (const other of await everySession()) {
    const life = { from: other.createdAt, to: other.pid === null ? other.updatedAt : Infinity };
    try {
      if (other.id !== id && overlap(life, { from: first.from, to: last.to })) readActivity(other, activity);
    } catch {
      // A journal in a newer format tells nothing, and must not block the undo.
    }
  }
  const theirs = changes.filter((change) => {
    if (activity.writes.get(change.absolute)?.some((write) => overlap(write, change))) return true;
    const changedAt = statsOf(change.absolute)?.ctimeMs ?? -Infinity;
    const moment = { from: changedAt, to: changedAt + CLOCK_SLACK_MS };
    return activity.commands.some(
      (command) => isWithin(command.folder, change.absolute) && overlap(command, change) && overlap(command, moment),
    );
  });
  return new Set(theirs.map(({ path }) => path));
}
