// The engine's process: `wilk --engine <session>`, started by a viewer in the project's folder.
import { mkdirSync } from 'node:fs';
import { journalFile, sessionFolder } from '../journal/folders.ts';
import { takeLock } from '../journal/lock.ts';
import { JournalReader } from '../journal/reader.ts';
import { openJournal } from '../journal/writer.ts';
import { JOURNAL_VERSION, WILK_VERSION } from '../protocol/version.ts';
import { messageOf } from '../text/errors.ts';
import { Engine } from './engine.ts';
import { Lifetime } from './lifetime.ts';
import { Recorder } from './recorder.ts';
import { recover } from './recovery.ts';
import { listen } from './server.ts';
import { keepSummary } from './summary-keeper.ts';

async function start(id: string): Promise<void> {
  mkdirSync(sessionFolder(id), { recursive: true, mode: 0o700 });
  const { server, path } = await listen(id);
  if (!(await takeLock(id, path))) process.exit(0);

  const recorder = new Recorder();
  const reader = new JournalReader(journalFile(id));
  reader.read((event) => recorder.fold(event));
  recorder.journal = openJournal(journalFile(id), reader.offset);
  const cwd = process.cwd();
  if (!recorder.state.id) recorder.commit({ type: 'session', version: JOURNAL_VERSION, id, cwd, wilk: WILK_VERSION });
  recover(recorder);

  const engine = new Engine(id, cwd, recorder);
  keepSummary(engine);
  const lifetime = new Lifetime(engine, server);
  process.on('uncaughtException', (error) => lifetime.fail(`The engine had to stop: ${messageOf(error)}`));
}

// The viewer reads one line of standard output: an empty one means ready, and any other is why not.
process.stdout.on('error', () => {});
start(process.argv[3] ?? '').then(
  () => process.stdout.write('\n'),
  (error: unknown) => process.stdout.write(`${messageOf(error)}\n`, () => process.exit(1)),
);
