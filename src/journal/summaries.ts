import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { SessionState } from '../session/state.ts';
import { sessionSummary, summariseSession, type SessionSummary } from '../session/summary.ts';
import { journalFile, sessionFolder } from './folders.ts';
import { JournalReader } from './reader.ts';

// `summary.json` is a cache of the journal's first `journalBytes`, so that a list needn't read every journal.
const cache = z.object({ journalBytes: z.number(), summary: sessionSummary });

const summaryFile = (id: string): string => join(sessionFolder(id), 'summary.json');

export function writeSummary(summary: SessionSummary, journalBytes: number): void {
  const file = summaryFile(summary.id);
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, JSON.stringify({ journalBytes, summary }), { mode: 0o600 });
    renameSync(draft, file);
  } catch {
    // A cache that is behind is noticed by its length, so a full disk costs only time here.
    rmSync(draft, { force: true });
  }
}

export function readSummary(id: string): z.infer<typeof cache> | undefined {
  try {
    const { journalBytes, summary } = cache.parse(JSON.parse(readFileSync(summaryFile(id), 'utf8')));
    return { journalBytes, summary: { ...summary, id } };
  } catch {
    return undefined;
  }
}

/** From the journal. What that can't tell, with its first line damaged or in a newer format, comes from `known`. */
export function rebuildSummary(id: string, journalBytes: number, known: SessionSummary): SessionSummary {
  const state = new SessionState();
  try {
    new JournalReader(journalFile(id)).read((event) => state.apply(event), journalBytes);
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
