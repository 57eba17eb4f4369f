import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { scriptedModel, type Script } from './model.ts';
import { isRunning } from './programs.ts';
import { folderWith, scratchFolder, type Files } from './scratch.ts';
import { openTmux } from './tmux.ts';
import { until } from './until.ts';

export const WILK = [process.execPath, resolve('dist/wilk.cjs')];
export const API_KEY = 'sk-test-0123456789';

/** A wrapper for `run`, under which no file can grow past that size, as on a nearly full disk. */
export const fileSizeLimit = (kibibytes: number) => ['bash', '-c', `ulimit -f ${kibibytes}; exec "$@"`, 'bash'];

interface Options {
  files?: Files;
  /** Without one, no model is set. */
  script?: Script;
  /** The user's own. */
  settings?: object;
  env?: Record<string, string>;
}

/** A scratch project and home around the built program. Whatever the test starts through it ends with the test. */
export async function project({ files = {}, script, settings, env: extraEnv }: Options = {}) {
  const root = scratchFolder();
  const [cwd, home] = [join(root, 'project'), join(root, 'home')];
  const folder = folderWith(cwd, files);
  fs.mkdirSync(home, { recursive: true });
  if (settings) folder.write(join(home, '.config/wilk/config.json'), JSON.stringify(settings));

  const model = await scriptedModel(script ?? []);
  onTestFinished(() => model.close());
  const server = script ? { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: API_KEY, OPENAI_MODEL: 'test-model' } : {};
  const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', ...server, ...extraEnv } as Record<string, string>;
  const endings: (() => unknown)[] = [];

  /** Starts `wilk` on pipes. `output` grows as it prints. */
  const start = (args: string[], wrapper: string[] = []) => {
    const [program, ...rest] = [...wrapper, ...WILK, ...args];
    const child = spawn(program, rest, { cwd, env });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    child.stdin.on('error', () => {});
    endings.push(() => child.kill('SIGKILL'));
    return { child, output, ended: once(child, 'close').then(([code]) => ({ code: code as number, ...output })) };
  };
  const run = (args: string[], input = '', wrapper?: string[]) => {
    const { child, ended } = start(args, wrapper);
    child.stdin.end(input);
    return ended;
  };
  /** Runs `wilk`, expecting exit code 0, and gives its standard output. */
  const ok = async (args: string[], input?: string) => {
    const { code, stdout, stderr } = await run(args, input);
    if (code !== 0) throw new Error(`wilk ${args.join(' ')} exited with ${code}:\n${stderr}`);
    return stdout;
  };
  const sessions = async () => JSON.parse(await ok(['tasks', 'list', '--json']));
  const sessionsFolder = join(home, '.local/state/wilk/sessions');

  onTestFinished(async () => {
    for (const end of endings) end();
    const pids = (await sessions().catch(() => [])).flatMap(({ pid }) => pid ?? []);
    for (const pid of pids.filter(isRunning)) {
      // A test that failed may have left it stopped.
      process.kill(pid, 'SIGCONT');
      process.kill(pid);
    }
    await until(() => !pids.some(isRunning), 'an engine outlived its test');
  });

  return {
    ...folder,
    root,
    home,
    env,
    model,
    start,
    run,
    ok,
    sessions,
    sessionsFolder,
    journal: (id: string) => join(sessionsFolder, id, 'journal.jsonl'),
    exported: async () => JSON.parse(await ok(['tasks', 'export', 'last', '--output', '-'])),
    /** Opens `wilk` in tmux. */
    open(args: string[] = [], options: { columns?: number; rows?: number; argv?: string[] } = {}) {
      const terminal = openTmux({
        socket: join(root, `tmux-${endings.length}`),
        cwd,
        env,
        argv: [...WILK, ...args],
        ...options,
      });
      endings.push(terminal.hangUp);
      return terminal;
    },
  };
}
