// `baseline.json` in a session's folder: the earlier versions of changed files, for the engine that resumes it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../files/replace.ts';
import type { Entry } from '../../git/objects.ts';
import type { Earlier } from '../../proof/history.ts';
import type { FileVersion } from '../../protocol/checkpoint-events.ts';
import type { Session } from '../../runtime/context.ts';
import { parseJson } from '../../text/json.ts';
import { entryOf, kindOf } from '../../workspace/checkpoints/store.ts';
import type { Seen } from './folder-files.ts';

export interface Baseline {
  past: readonly Earlier[];
  present: Map<string, Entry | null>;
  seen?: Seen;
  isAtRest: boolean;
}

type Versions = [string, FileVersion | null][];

interface Saved {
  past: Versions[];
  present: Versions;
  snapshot?: { tree: string; large: [string, string][]; watched?: Versions };
  isAtRest: boolean;
}

const fileOf = ({ folder }: Session): string => join(folder, 'baseline.json');
const entriesOf = (versions: Versions = []): Map<string, Entry | null> =>
  new Map(versions.map(([path, version]) => [path, entryOf(version)]));
const versionsOf = (entries: Earlier): Versions =>
  [...entries].map(([path, entry]) => [path, entry && { blob: entry.id, kind: kindOf(entry.mode) ?? 'file' }]);

export function readBaseline(session: Session): Baseline | undefined {
  const file = fileOf(session);
  const saved = existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Saved | undefined) : undefined;
  if (!saved?.snapshot) return undefined;
  const { past, present, snapshot, isAtRest } = saved;
  const seen = { tree: snapshot.tree, ignored: entriesOf(snapshot.watched), stamps: new Map(snapshot.large) };
  return { past: past.map(entriesOf), present: entriesOf(present), seen, isAtRest };
}

export function saveBaseline(session: Session, { past, present, seen, isAtRest }: Baseline): void {
  const snapshot = seen?.tree
    ? { tree: seen.tree, large: [...(seen.stamps ?? [])], watched: versionsOf(seen.ignored) }
    : undefined;
  const saved: Saved = { past: past.map(versionsOf), present: versionsOf(present), snapshot, isAtRest };
  replaceFile(fileOf(session), JSON.stringify(saved));
}
