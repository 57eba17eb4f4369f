import fs from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { DEFAULTS, type Settings } from '../../src/config/settings.ts';
import { Engine } from '../../src/engine/engine.ts';
import { dispatch } from '../../src/engine/intents.ts';
import { Recorder } from '../../src/engine/recorder.ts';
import { SessionState } from '../../src/session/state.ts';
import { scriptedModel, type Script } from './model.ts';
import { API_KEY } from './project.ts';
import { folderWith, scratchFolder, type Files } from './scratch.ts';
import { until } from './until.ts';

export const UNASKED = { 'commands.confirm': false, 'files.confirm': false };

interface Options {
  script?: Script;
  files?: Files;
  settings?: Partial<Settings>;
  env?: Record<string, string>;
}

/** An engine in this process, talking to a scripted model in a scratch project. */
export async function conversation({ script = [], files = {}, settings, env }: Options = {}) {
  const root = scratchFolder();
  const cwd = join(root, 'project');
  const folder = folderWith(cwd, files);
  vi.stubEnv('HOME', join(root, 'home'));
  vi.stubEnv('XDG_CONFIG_HOME', join(root, 'config'));
  vi.stubEnv('XDG_STATE_HOME', join(root, 'state'));

  const model = await scriptedModel(script);
  const recorder = new Recorder();
  const engine = new Engine('0123456789', cwd, recorder);
  fs.mkdirSync(engine.folder, { recursive: true });
  // The engine forgets a row once it has ended, so rows are read as a viewer has them.
  const shown = new SessionState();
  engine.onEvent((event) => shown.apply(event));
  engine.configure({
    settings: { ...DEFAULTS, model: 'test-model', base_url: model.url, ...settings },
    env: { PATH: process.env.PATH!, HOME: root, OPENAI_API_KEY: API_KEY, ...env },
  });
  const { state } = engine;
  const notices: string[] = [];
  engine.onEvent((event) => event.type === 'notice' && notices.push(event.text));
  onTestFinished(async () => {
    await engine.close();
    model.close();
    vi.unstubAllEnvs();
  });

  const send = (intent) => dispatch(engine, intent);
  const rows = () => [...shown.tree.nodes.values()].filter(({ kind }) => kind !== 'task');
  const begin = async (text: string) => {
    const reply = await send({ type: 'prompt', text });
    if (!reply.ok) throw new Error(reply.text);
  };
  const ended = async () => {
    await until(
      () => !state.isWorking,
      () => `still working: ${JSON.stringify(state.question ?? rows().map(({ name, status }) => [name, status]))}`,
    );
    return shown.turn!;
  };
  return {
    ...folder,
    root,
    engine,
    recorder,
    state,
    model,
    notices,
    send,
    rows,
    begin,
    ended,
    row: (name: string) => rows().findLast((row) => row.name.startsWith(name))!,
    /** One whole turn. */
    ask: (text: string) => begin(text).then(ended),
    /** Waits for a question, answers it and gives it. */
    async answer(answer: string | object) {
      const question = await until(() => state.question, 'nothing was asked');
      await send({ type: 'answer', id: question.id, answer: typeof answer === 'string' ? { kind: answer } : answer });
      return question;
    },
  };
}
