// What every write goes through: the checks, the question under its diff, the checkpoint and `files.after_edit`.
import { existsSync, mkdirSync, statSync, unlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { withFileErrors } from '../../files/errors.ts';
import { inHeldFolder } from '../../files/held-folder.ts';
import { resolveLinks } from '../../files/paths.ts';
import { replaceFile } from '../../files/replace.ts';
import type { FileChange } from '../../protocol/nodes.ts';
import { withFileCheckpoint } from '../../runtime/checkpoints.ts';
import type { NodeContext } from '../../runtime/context.ts';
import { warn } from '../../runtime/notices.ts';
import { outcomeOfError, type Outcome } from '../../runtime/outcome.ts';
import { messageOf } from '../../text/errors.ts';
import { formatBytes, plural } from '../../text/format.ts';
import { withPlainBreaks } from '../../workspace/edit.ts';
import type { Location } from '../../workspace/location.ts';
import { LARGEST_FILE, readTextFile, requireWritable } from '../../workspace/text-file.ts';
import { runCommandNode } from '../command.ts';
import { confirmFailedWrite, confirmWrite, describeFile } from './permission.ts';
import { hasChangedSinceSeen, newDigest, noteSeen, isOwnChange } from './seen.ts';

const DETAIL_CHARACTERS = 100_000;
const VERBS = { created: 'Created', modified: 'Changed', deleted: 'Deleted' };

export interface Rewrite {
  file: Location;
  /** Undefined, on either side, is no file. `note` takes what the model should know of how its text was matched. */
  rewrite(old: string | undefined, note: (text: string) => void): string | undefined;
  /** It changes only text that it finds once, so it is safe on a file that the agent's own command has reformatted. */
  isTargeted?: boolean;
  /** For a new file. */
  mode?: number;
}

interface Write {
  file: Location;
  old?: string;
  text?: string;
  mode?: number;
  /** The agent has not read the file as it is now. */
  isStale: boolean;
  /** A job in the sandbox could put a link in its way, to have Wilk write outside. */
  isContested: boolean;
  notes: string[];
}

async function textIfAny(file: Location): Promise<string | undefined> {
  return existsSync(file.real) ? readTextFile(file) : undefined;
}

function changeOf({ old, text }: Write): FileChange['change'] {
  return old === undefined ? 'created' : text === undefined ? 'deleted' : 'modified';
}

async function readForWrite(context: NodeContext, { file, isTargeted, mode }: Rewrite): Promise<Write> {
  const old = await textIfAny(file);
  const isStale = old !== undefined && hasChangedSinceSeen(context, file, old);
  if (isStale && !(isTargeted && isOwnChange(context, file, old)))
    throw new Error(`${file.name} has changed since you read it, so nothing was written. Read it again.`);
  if (old === undefined) context.session.secrets.refuseMasks(file.name);
  else await requireWritable(file);
  const isContested = context.session.invocation.settings['commands.sandbox'];
  return {
    file,
    old,
    isStale,
    isContested,
    notes: [],
    mode: old === undefined ? mode : statSync(file.real).mode & 0o777,
  };
}

async function requireUnchanged(context: NodeContext, { file, old }: Write): Promise<void> {
  if (resolveLinks(resolve(context.workspace.root, file.name)) === file.real && (await textIfAny(file)) === old) return;
  throw new Error(`${file.name} changed while this call waited, so nothing was written. Read it again.`);
}

function bounded(diff: string): string {
  if (diff.length <= DETAIL_CHARACTERS) return diff;
  return `${diff.slice(0, diff.lastIndexOf('\n', DETAIL_CHARACTERS))}\n… the rest of this diff is cut`;
}

function put({ file, mode, isContested }: Write, text: string | undefined, onWarning?: (text: string) => void): void {
  const putAt = (path: string): void => {
    if (text === undefined) return unlinkSync(path);
    if (!isContested) mkdirSync(dirname(path), { recursive: true });
    const tell = (warning: string): void => onWarning?.(warning.replace(path, () => file.real));
    replaceFile(path, Buffer.from(text), { mode, warn: tell, force: isContested });
  };
  withFileErrors(file.name, () => (isContested ? inHeldFolder(file.real, putAt) : putAt(file.real)));
}

/** All or none. Deletions come last, so that a move that is killed leaves two files and not none. Gives any warnings. */
function putAll(writes: Write[]): string[] {
  const warnings: string[] = [];
  const done: Write[] = [];
  try {
    for (const write of writes.toSorted((a, b) => Number(a.text === undefined) - Number(b.text === undefined))) {
      put(write, write.text, (warning) => warnings.push(warning));
      done.push(write);
    }
  } catch (error) {
    for (const write of done.reverse()) put(write, write.old);
    throw done.length ? new Error(`${messageOf(error)} The other files were put back.`) : error;
  }
  return warnings;
}

/** A stale file stays so: writing it whole from memory would undo what the command did. */
function noteWritten(context: NodeContext, { file, isStale }: Write, text: string | undefined): void {
  if (text !== undefined) noteSeen(context, file, newDigest().update(text), isStale ? 'edited' : 'read');
}

/** Runs `files.after_edit`, and gives what the model should hear of it. */
async function afterEdit(context: NodeContext, write: Write): Promise<string[]> {
  const { file, text } = write;
  const { 'files.after_edit': command, 'commands.timeout_s': timeoutSeconds } = context.session.invocation.settings;
  if (!command || text === undefined) return [];
  // It runs inside the write's own checkpoint, so one undo takes back both.
  const WILK_FILE = resolve(context.workspace.seenRoot, file.path);
  const request = { command, origin: 'user', timeoutSeconds, env: { WILK_FILE } } as const;
  const { status, result } = await runCommandNode(context, request);
  const now = await textIfAny(file).catch(() => undefined);
  noteWritten(context, write, now);
  return [
    now !== text && `The project's after_edit command then changed ${file.name}.`,
    status === 'failed' && `The project's after_edit command failed on ${file.name}:\n${result}`,
  ].filter((line) => line !== false);
}

async function confirmAndWrite(context: NodeContext, writes: Write[]): Promise<Outcome> {
  const { diffOf } = await import('../../workspace/diff.ts');
  const diffs = writes.map((write) => {
    const { file, old = '', text = '', notes } = write;
    const change = changeOf(write);
    // The diff is journalled, and a secret's other lines have no business there.
    const { lines, added, removed } = diffOf(
      withPlainBreaks(old),
      withPlainBreaks(text),
      file.isSecret ? 0 : undefined,
    );
    const title = describeFile(file) + { created: ' (new file)', modified: '', deleted: ' (deleted)' }[change];
    const told = [`${VERBS[change]} ${file.name} (+${added} −${removed}).`, ...notes.map((note) => `Note: ${note}.`)];
    const shown = file.isSecret && change === 'deleted' ? [] : lines;
    return { text: [title, ...shown].join('\n'), added, removed, told: told.join(' ') };
  });
  // The question shows the totals beside the first line.
  const heading = writes.length > 1 ? [plural(writes.length, 'file')] : [];
  const diff = [...heading, ...diffs.map(({ text }) => text)].join('\n');
  const files = writes.map(({ file }) => file);
  const refusal = await confirmWrite(context, files, diff);
  if (refusal) return { ...refusal, detail: bounded(diff), view: 'diff' };

  return withFileCheckpoint(context, files, async () => {
    for (const write of writes) await requireUnchanged(context, write);
    const warnings = putAll(writes);
    for (const warning of warnings) warn(context.session, warning);
    const told = [[diffs.map(({ told }) => told).join('\n'), ...warnings].join(' ')];
    for (const write of writes) noteWritten(context, write, write.text);
    for (const write of writes) told.push(...(await afterEdit(context, write)));
    const total = (side: 'added' | 'removed'): number => diffs.reduce((sum, each) => sum + each[side], 0);
    return {
      summary: `+${total('added')} −${total('removed')}${writes.length > 1 ? ` in ${plural(writes.length, 'file')}` : ''}`,
      result: told.join('\n'),
      detail: bounded(diff),
      view: 'diff',
      files: writes.map((write) => ({ path: write.file.path, change: changeOf(write) })),
    };
  });
}

/** Changes all of the files, or none. They are rewritten in order. */
export async function changeFiles(context: NodeContext, rewrites: Rewrite[]): Promise<Outcome> {
  const writes: Write[] = [];
  const toldIfAllowed = async (outcome: Outcome): Promise<Outcome> => {
    for (const { file } of writes) {
      const refusal = await confirmFailedWrite(context, file);
      if (refusal) return refusal;
    }
    return outcome;
  };
  for (const each of rewrites) {
    const write = await readForWrite(context, each);
    writes.push(write);
    try {
      write.text = each.rewrite(write.old, (note) => write.notes.push(note));
      if (Buffer.byteLength(write.text ?? '') > LARGEST_FILE)
        throw new Error(
          `${each.file.name} would be over the limit of ${formatBytes(LARGEST_FILE)}, so nothing was written.`,
        );
    } catch (error) {
      return toldIfAllowed(outcomeOfError(context.signal, error));
    }
  }
  const changed = writes.filter(({ old, text }) => old !== text);
  if (changed.length) return confirmAndWrite(context, changed);
  const names = writes.map(({ file }) => file.name).join(', ');
  return toldIfAllowed({ summary: 'No change', result: `${names} already has that content.` });
}
