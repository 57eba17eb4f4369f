// The engine's process: `wilk --engine <session>`, started by a viewer in the project's folder.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { socketFolder } from '../config/paths.ts';
import { removeAbandonedFiles } from '../files/temporary.ts';
import { removeSession, writeSummary } from '../journal/catalogue.ts';
import { folderIdOf, journalFile, sessionFolder } from '../journal/folders.ts';
import { socketName, takeLock } from '../journal/lock.ts';
import { JournalReader } from '../journal/reader.ts';
import { openJournal } from '../journal/writer.ts';
import { MAIN } from '../protocol/conversations.ts';
import { JOURNAL_VERSION, WILK_VERSION } from '../protocol/version.ts';
import { forgetEndedNode } from '../session/tree.ts';
import { messageOf } from '../text/errors.ts';
import { recoverSwapsOf } from '../workspace/swap.ts';
import { Engine } from './engine.ts';
import { Lifetime } from './lifetime.ts';
import { notifyWhenUnwatched } from './notifier.ts';
import { Recorder } from './recorder.ts';
import { recover } from './recovery.ts';
import { listen } from './server.ts';
import { summariseSession } from '../session/summary.ts';

const REFRESH_MS = 500;

/** Keeps the session's entry in the list current: its status at once, its activity a little later. */
function keepSummary(id: string, recorder: Recorder): void {
  let timer: NodeJS.Timeout | undefined;
  const write = (): void => {
    clearTimeout(timer);
    timer = undefined;
    if (!recorder.fault) writeSummary({ ...summariseSession(recorder.state), id }, recorder.journal?.length ?? 0);
  };
  write();
  recorder.onEvent(({ type }) => {
    if (type === 'turn' || type === 'turn_opened') write();
    else timer ??= setTimeout(write, REFRESH_MS);
  });
  process.on('exit', () => timer && write());
}

function openRecorder(id: string, cwd: string): Recorder {
  const recorder = new Recorder();
  const reader = new JournalReader(journalFile(id));
  reader.read((event) => {
    recorder.fold(event);
    forgetEndedNode(recorder.state.tree, event);
  });
  recorder.journal = openJournal(journalFile(id), reader.offset);
  // An engine that only listed models or completed a path leaves nothing behind.
  process.on('exit', () => {
    if (!recorder.state.turn && !reader.damaged.length && !recorder.fault) removeSession(id);
  });
  recover(recorder);
  for (const text of recoverSwapsOf(id)) recorder.commit({ type: 'notice', level: 'warning', text });
  // An older journal gets a second `session` event, so that an older Wilk refuses it instead of misreading it.
  const { format, cwd: earlier } = recorder.state;
  if (format < JOURNAL_VERSION || earlier !== cwd)
    recorder.commit({
      type: 'session',
      version: JOURNAL_VERSION,
      id,
      cwd,
      folderId: folderIdOf(cwd),
      wilk: WILK_VERSION,
    });
  if (earlier && earlier !== cwd) {
    const text = `The project's folder is now ${cwd}. It was ${earlier}.`;
    recorder.commit({ type: 'notice', level: 'info', text });
    recorder.commit({ type: 'message', agent: MAIN, role: 'note', text });
  }
  return recorder;
}

async function start(id: string): Promise<void> {
  if (!/^\w[\w.-]*$/.test(id)) throw new Error('Wilk starts its engines itself. See "wilk --help".');
  mkdirSync(sessionFolder(id), { recursive: true, mode: 0o700 });
  const socket = join(socketFolder(), socketName(id, process.pid));
  const server = await listen(socket);
  process.on('exit', () => rmSync(socket, { force: true }));
  if (!(await takeLock(id, socket))) process.exit(0);

  // Viewers can find the engine from here on, so nothing is awaited until it serves them.
  removeAbandonedFiles();
  const cwd = process.cwd();
  const recorder = openRecorder(id, cwd);
  const engine = new Engine(id, cwd, recorder);
  keepSummary(id, recorder);
  notifyWhenUnwatched(engine, engine.viewers);
  const lifetime = new Lifetime(engine, server);
  // Deferred, since the change that failed is still being committed.
  recorder.onFault = ({ message }) =>
    queueMicrotask(() => lifetime.fail(`${message} Work has stopped. Fix that, then run "wilk --resume ${id}".`));
  process.on('uncaughtException', (error) => {
    const text = `The engine had to stop: ${messageOf(error)}`;
    engine.commit({ type: 'notice', level: 'error', text });
    lifetime.fail();
  });
}

process.stdout.on('error', () => {});
// Past a limit on file size, a write should fail as it does on a full disk, and not kill the process.
process.on('SIGXFSZ', () => {});
// The viewer reads one line of standard output: an empty one means ready, and any other is why not.
start(process.argv[3] ?? '').then(
  () => process.stdout.write('\n'),
  (error: unknown) => process.stdout.write(`${messageOf(error)}\n`, () => process.exit(1)),
);
