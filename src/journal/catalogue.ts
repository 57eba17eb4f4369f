import { existsSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SessionState } from '../session/state.ts';
import { sessionSummary, summarise, type SessionSummary } from '../session/summary.ts';
import { isBusy } from '../session/tree.ts';
import { UsageError } from '../text/errors.ts';
import { journalFile, sessionFolder, sessionsFolder } from './folders.ts';
import { enginePid } from './lock.ts';
import { JournalReader } from './reader.ts';

export interface ListedSession extends SessionSummary {
  pid: number | null;
}

const summaryFile = (id: string): string => join(sessionFolder(id), 'summary.json');

/** A cache of the journal, so that a list needn't read every one. */
export function writeSummary(summary: SessionSummary): void {
  const file = summaryFile(summary.id);
  writeFileSync(`${file}.new`, JSON.stringify(summary), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

function readSummary(id: string): SessionSummary {
  try {
    return sessionSummary.parse(JSON.parse(readFileSync(summaryFile(id), 'utf8')));
  } catch {
    const state = new SessionState();
    new JournalReader(journalFile(id)).read((event) => state.apply(event));
    return { ...summarise(state), id };
  }
}

function summaries(): SessionSummary[] {
  const ids = existsSync(sessionsFolder()) ? readdirSync(sessionsFolder()) : [];
  return ids
    .filter((id) => existsSync(journalFile(id)))
    .map(readSummary)
    .sort((a, b) => b.createdAt - a.createdAt);
}

/** Newest first. Work that was under way when its engine died is `interrupted`. */
export function listSessions(): Promise<ListedSession[]> {
  return Promise.all(
    summaries().map(async (summary): Promise<ListedSession> => {
      const pid = (await enginePid(summary.id)) ?? null;
      return pid === null && isBusy(summary)
        ? { ...summary, pid, status: 'interrupted', activity: undefined }
        : { ...summary, pid };
    }),
  );
}

/** By id, unique prefix, or `last`: the newest in `cwd`. */
export function findSession(name: string, cwd: string): SessionSummary {
  const all = summaries();
  const [found, ...others] =
    name === 'last'
      ? all.filter((session) => session.cwd === cwd).slice(0, 1)
      : all.filter(({ id }) => name && id.startsWith(name));
  if (found && !others.length) return found;
  if (found) throw new UsageError(`"${name}" begins ${others.length + 1} session ids. Type more of it.`);
  const missing = name === 'last' ? 'There is no session in this folder yet' : `There is no session "${name}"`;
  throw new UsageError(`${missing}. "wilk tasks list" shows them all.`);
}
