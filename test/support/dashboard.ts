import { onTestFinished, vi } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { Dashboard } from '../../src/dashboard/dashboard.ts';
import { Recorder } from '../../src/engine/recorder.ts';
import { parsePlan } from '../../src/plan/index.ts';
import { RenderLoop } from '../../widgets/render-loop.ts';
import { Emulator } from './emulator.ts';
import { until } from './until.ts';

const MODE = { model: 'test-model', connected: true, autoExecute: true, confirm: true, sandbox: false };

/** Writes a session's events by hand, through the real machines, on a clock that moves only when told to. */
export function recording() {
  vi.useFakeTimers({ toFake: ['Date'], now: 1_000_000 });
  onTestFinished(() => void vi.useRealTimers());
  const recorder = new Recorder();
  const commit = (change) => String(recorder.commit(change).seq);
  const wait = (ms: number) => vi.setSystemTime(Date.now() + ms);
  const move = (id: string, to: string, facts = {}) => commit({ type: 'move_node', id, move: to, ...facts });
  const open = (name: string, spec = {}) =>
    commit({ type: 'open_node', parent: recorder.state.turn!.node.id, kind: 'tool_use', name, ...spec });
  const start = (name: string, spec = {}, facts = {}) => {
    const id = open(name, spec);
    move(id, 'START', facts);
    return id;
  };
  const say = (text: string, more = {}) => commit({ type: 'message', agent: 'main', role: 'assistant', text, ...more });
  return {
    recorder,
    commit,
    wait,
    move,
    open,
    start,
    say,
    turn(text: string) {
      if (!recorder.state.id) commit({ type: 'session', version: 1, id: 'abc123', cwd: '/project', wilk: '0' });
      commit({ type: 'open_turn', title: text });
      commit({ type: 'message', agent: 'main', role: 'user', text });
    },
    call(name: string, facts = {}, spec = {}, ending = 'COMPLETE') {
      const id = start(name, spec);
      wait(120);
      move(id, ending, facts);
      return id;
    },
    ask: (subject: string, more = {}) =>
      commit({ type: 'ask', kind: 'command', prompt: 'Execute this command?', subject, ...more }),
    settle: (id: string) => commit({ type: 'settle', id, move: { type: 'NO' } }),
    end: (to = 'COMPLETE', facts = {}) => commit({ type: 'move_turn', move: to, ...facts }),
  };
}

/** Puts a app on an emulated terminal. `shot` gives the screen once it shows the present state. */
export async function rendered(create: (loop: RenderLoop) => unknown, { columns = 100, rows = 30, look = {} } = {}) {
  const terminal = new Emulator(columns, rows);
  const loop = new RenderLoop(terminal, { colour: true, ascii: false, ...look });
  const app = create(loop) as ReturnType<typeof JSON.parse>;
  await loop.open(app);
  onTestFinished(() => loop.close());
  const shot = async () => {
    for (let frame = 0; frame < 2; frame++) {
      loop.drawNow();
      await new Promise(setImmediate);
      await terminal.write('');
    }
    return terminal.screen();
  };
  return {
    terminal,
    app,
    shot,
    /** Each key after the one before it has been drawn, as a person's are. */
    press: async (...keys: string[]) => {
      for (const key of keys) {
        await shot();
        if (key === 'escape') terminal.escape();
        else terminal.type(key);
      }
      return shot();
    },
    see: (text: string) =>
      until(
        async () => (await shot()).includes(text),
        () => `never saw ${text} on\n${terminal.screen()}`,
      ),
  };
}

/** The real dashboard over a recording. `sent` holds its intents, and `replies` says how each type is answered. */
export async function dashboard(
  { settings = {}, mode = {}, replies = {}, ...size } = {} as ReturnType<typeof JSON.parse>,
) {
  const session = recording();
  const sent: unknown[] = [];
  let deliver = (_update) => {};
  const link = {
    async open(onUpdate) {
      deliver = onUpdate;
      session.recorder.onEvent((event) => deliver({ kind: 'event', event }));
      deliver({ kind: 'caught_up', engine: true });
    },
    async send(intent) {
      if (intent.type !== 'list_commands' && intent.type !== 'find_command') sent.push(intent);
      return replies[intent.type]?.(intent) ?? { ok: true };
    },
    close() {},
  };
  const options = {
    settings: { ...DEFAULTS, ...settings },
    mode: () => ({ ...MODE, ...mode }),
    isLocal: true,
    connect: async () => link,
  };
  const shown = await rendered((loop) => new Dashboard(loop, options), size);
  await shown.app.open();
  return {
    ...session,
    ...shown,
    sent,
    deliver: (update) => deliver(update),
    live: (update) => deliver({ kind: 'live', update }),
    /** Shows a plan as written. `change` may then set what Markdown can't say. */
    plan(markdown: string, change = (_plan) => {}) {
      const plan = parsePlan(markdown);
      change(plan);
      deliver({ kind: 'event', event: { type: 'plan', plan, seq: session.recorder.state.seq, time: Date.now() } });
    },
  };
}
