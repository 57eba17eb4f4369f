import { existsSync, readdirSync, rmSync, statSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { sessionSummary, summariseSession, type SessionSummary } from '../session/summary.ts';
import { forgetEndedNode, isBusy } from '../session/tree.ts';
import { UsageError } from '../text/errors.ts';
import { agentsFolder, folderIdOf, journalFile, sessionFolder, sessionsFolder } from './folders.ts';
import { enginePid } from './lock.ts';
import { join } from 'node:path';
import * as z from 'zod';
import { SessionState } from '../session/state.ts';
import { JournalReader } from './reader.ts';
import type { Event } from '../protocol/events.ts';

// `summary.json` is a cache of the journal's first `journalBytes`, so that a list needn't read every journal.
/** Raised when the same journal gives another summary, so that what an earlier release cached is made again. */
const CACHE_FORMAT = 3;
const cache = z.object({ format: z.number().optional(), journalBytes: z.number(), summary: sessionSummary });

const summaryFile = (id: string): string => join(sessionFolder(id), 'summary.json');

export function writeSummary(summary: SessionSummary, journalBytes: number): void {
  const file = summaryFile(summary.id);
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, JSON.stringify({ format: CACHE_FORMAT, journalBytes, summary }), { mode: 0o600 });
    renameSync(draft, file);
  } catch {
    // A stale cache is detected by `journalBytes` and rebuilt, so a failed write loses nothing.
    rmSync(draft, { force: true });
  }
}

function readSummary(id: string): z.infer<typeof cache> | undefined {
  try {
    const { summary, ...rest } = cache.parse(JSON.parse(readFileSync(summaryFile(id), 'utf8')));
    return { ...rest, summary: { ...summary, id } };
  } catch {
    return undefined;
  }
}

/** What another session's journal says, without its ended calls. Nothing if it is gone or can't be read. */
export function stateOfSession(id: string, onEvent?: (event: Event) => void): SessionState | undefined {
  const state = new SessionState();
  try {
    new JournalReader(journalFile(id)).read((event) => {
      state.apply(event);
      onEvent?.(event);
      forgetEndedNode(state.tree, event);
    });
  } catch {
    return undefined;
  }
  return state.seq ? state : undefined;
}

/** From the journal. What that can't tell, with its first line damaged or in a newer format, comes from `known`. */
function rebuildSummary(id: string, journalBytes: number, known: SessionSummary): SessionSummary {
  const state = new SessionState();
  try {
    new JournalReader(journalFile(id)).read((event) => {
      state.apply(event);
      forgetEndedNode(state.tree, event);
    }, journalBytes);
  } catch {
    return { ...known, title: known.title || '(unreadable)' };
  }
  const summary = {
    ...summariseSession(state),
    id,
    cwd: state.cwd || known.cwd,
    createdAt: state.createdAt || known.createdAt,
    updatedAt: state.updatedAt || known.updatedAt,
  };
  writeSummary(summary, journalBytes);
  return summary;
}

export interface ListedSession extends SessionSummary {
  pid: number | null;
}

/** Two changes this close together may leave a folder with the same time. */
const COARSEST_CLOCK_MS = 2000;

const newestFirst = (a: SessionSummary, b: SessionSummary): number => b.createdAt - a.createdAt;

function sessionIds(prefix = ''): string[] {
  const names = existsSync(sessionsFolder()) ? readdirSync(sessionsFolder()) : [];
  return names.filter((id) => id.startsWith(prefix) && existsSync(journalFile(id)));
}

/** With `mayLag`, a cache that is behind its journal will do. */
function summaryOf(id: string, mayLag: boolean): SessionSummary {
  const cached = readSummary(id);
  if (cached?.summary.title && mayLag) return cached.summary;
  const { size = 0, mtimeMs: time = 0 } = statSync(journalFile(id), { throwIfNoEntry: false }) ?? {};
  if (cached?.journalBytes === size && cached.format === CACHE_FORMAT) return cached.summary;
  const unknown = { id, title: '', cwd: '', status: 'interrupted', createdAt: time, updatedAt: time } as const;
  return rebuildSummary(id, size, cached?.summary ?? unknown);
}

async function listed(id: string): Promise<ListedSession> {
  const pid = (await enginePid(id)) ?? null;
  const summary = summaryOf(id, pid !== null);
  if (pid !== null) return { ...summary, pid };
  return { ...summary, pid, status: isBusy(summary) ? 'interrupted' : summary.status, activity: undefined };
}

/** Newest first, with those that have had no turn, which no list shows. */
export async function everySession(): Promise<ListedSession[]> {
  return (await Promise.all(sessionIds().map(listed))).sort(newestFirst);
}

/** Newest first. Work that was under way when its engine died is `interrupted`. */
export async function listSessions(): Promise<ListedSession[]> {
  return (await everySession()).filter(({ title }) => title);
}

/** Reads the summaries of only those that have an engine, so it stays quick however many have ended. */
export async function sessionsAtWork(): Promise<SessionSummary[]> {
  const live = await Promise.all(sessionIds().map(async (id) => ((await enginePid(id)) ? [summaryOf(id, true)] : [])));
  return live.flat().filter(isBusy);
}

/** As `listSessions`, for asking again and again: a session with no engine is read again only if its folder changes. */
export function sessionLister(): () => Promise<ListedSession[]> {
  const unchanged = new Map<string, { changedAt?: number; session: ListedSession }>();
  const relisted = async (id: string): Promise<ListedSession> => {
    const changedAt = statSync(sessionFolder(id), { throwIfNoEntry: false })?.mtimeMs;
    const known = unchanged.get(id);
    if (known && known.changedAt === changedAt) return known.session;
    const hasSettled = Date.now() - (changedAt ?? 0) > COARSEST_CLOCK_MS;
    const session = await listed(id);
    // Work that seems interrupted may have an engine whose socket was tidied away, and is about to come back.
    if (session.pid === null && session.status !== 'interrupted' && hasSettled)
      unchanged.set(id, { changedAt, session });
    return session;
  };
  return async () => (await Promise.all(sessionIds().map(relisted))).filter(({ title }) => title).sort(newestFirst);
}

/** Whether a session works in `cwd`, under that name or an earlier one. */
export function isInFolder(cwd: string): (session: SessionSummary) => boolean {
  const id = folderIdOf(cwd);
  return (session) => session.cwd === cwd || (id !== undefined && session.folderId === id);
}

/** In `cwd`, or without it in any folder. */
export function newestSession(cwd?: string): SessionSummary | undefined {
  const isWanted = cwd === undefined ? () => true : isInFolder(cwd);
  return sessionIds()
    .map((id) => summaryOf(id, true))
    .sort(newestFirst)
    .find((session) => session.title && isWanted(session));
}

/** For /resume: those of `cwd` first, and then the last used. */
export async function otherSessions(id: string, cwd: string): Promise<ListedSession[]> {
  const isHere = isInFolder(cwd);
  return (await listSessions())
    .filter((session) => session.id !== id)
    .sort((a, b) => Number(isHere(b)) - Number(isHere(a)) || b.updatedAt - a.updatedAt);
}

/** By id, unique prefix, or `last`: the newest in `cwd`. */
export function findSession(name: string, cwd: string): SessionSummary {
  const [id, ...others] = name && name !== 'last' ? sessionIds(name.toLowerCase()) : [];
  if (others.length) throw new UsageError(`"${name}" begins ${others.length + 1} session ids. Type more of it.`);
  const found = name === 'last' ? newestSession(cwd) : id && summaryOf(id, true);
  if (found) return { ...found, cwd: !found.cwd || isInFolder(cwd)(found) ? cwd : found.cwd };
  const missing = name === 'last' ? 'There is no session in this folder yet' : `There is no session "${name}"`;
  throw new UsageError(`${missing}. "wilk tasks list" shows them all.`);
}

export function removeSession(id: string): void {
  for (const folder of [agentsFolder(id), sessionFolder(id)])
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
