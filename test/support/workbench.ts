import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { Engine } from '../../src/engine/engine.ts';
import { dispatch } from '../../src/engine/intents.ts';
import { Recorder } from '../../src/engine/recorder.ts';
import { withCheckpoint } from '../../src/runtime/checkpoints.ts';
import { FILE_TOOLS } from '../../src/tools/catalogue.ts';
import { ragSearch } from '../../src/tools/rag-search.ts';
import { runNode } from '../../src/runtime/nodes.ts';
import { folderWith, scratchFolder } from './scratch.ts';

/** An engine in this process, on a scratch project, whose file tools a test calls with no model in between. */
export function workbench(files = {}, settings = {}, folder = 'project') {
  const root = scratchFolder();
  const [cwd, home] = [join(root, folder), join(root, 'home')];
  fs.mkdirSync(home, { recursive: true });
  vi.stubEnv('HOME', home).stubEnv('XDG_STATE_HOME', '').stubEnv('XDG_CONFIG_HOME', '');
  onTestFinished(() => void vi.unstubAllEnvs());

  const events = [] as ReturnType<typeof JSON.parse>[];
  const startEngine = () => {
    const recorder = new Recorder();
    for (const event of events) recorder.fold(event);
    const engine = new Engine('bench', cwd, recorder);
    fs.mkdirSync(engine.folder, { recursive: true });
    engine.onEvent((event) => {
      events.push(event);
      if (event.type === 'question') setImmediate(() => engine.questions.answer(event.id, bench.answer(event)));
    });
    // With the sandbox on, a write opens it, and it finds bubblewrap on PATH.
    const env = settings['commands.sandbox'] ? { PATH: process.env.PATH } : {};
    engine.configure({ settings: { ...DEFAULTS, ...settings }, env });
    return engine;
  };
  const row = (work, place = {}) => {
    const session = bench.engine;
    if (!session.state.isWorking)
      session.commit({ type: 'open_turn', title: `turn ${session.state.turns.length + 1}` });
    const inTurn = {
      session,
      workspace: session.project,
      conversation: 'main',
      parent: session.state.turn!.node.id,
      signal: new AbortController().signal,
    };
    return runNode({ ...inTurn, ...place }, { kind: 'tool_use', name: 'Row' }, work);
  };

  const bench = {
    ...folderWith(cwd, files),
    root,
    home,
    row,
    engine: undefined as unknown as Engine,
    /** Replace it to answer otherwise. */
    answer: (_question): ReturnType<typeof JSON.parse> => ({ kind: 'yes' }),
    events: (type: string) => events.filter((event) => event.type === type),
    /** As the user, outside Wilk. */
    sh: (command: string) => execFileSync('sh', ['-ec', command], { cwd, encoding: 'utf8', stdio: 'pipe' }),
    /** As the agent, between checkpoints. */
    command: (command: string, place?: object) =>
      row((call) => {
        call.start({ command });
        return withCheckpoint(call, async () => {
          await promisify(execFile)('sh', ['-ec', command], { cwd, signal: call.signal });
          return { summary: 'Ran', result: '' };
        });
      }, place),
    use: (name: string, args: object, place?: object) => {
      const tool = [...FILE_TOOLS, ragSearch].find((candidate) => candidate.name === name)!;
      return row((call) => {
        if (!tool.asksFirst) call.start();
        return tool.run(tool.schema.parse(args) as never, call);
      }, place);
    },
    endTurn() {
      if (bench.engine.state.isWorking) bench.engine.commit({ type: 'move_turn', move: 'COMPLETE' });
    },
    /** Ends the turn first. */
    send(intent) {
      bench.endTurn();
      return dispatch(bench.engine, intent);
    },
    /** A new engine on the same session. */
    restart: () => void (bench.engine = startEngine()),
  };
  bench.restart();
  return bench;
}
