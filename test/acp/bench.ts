import { expect, onTestFinished } from 'vitest';
import { dispatch } from '../../src/engine/intents.ts';
import { SessionState } from '../../src/session/state.ts';
import { scriptedAgent } from '../support/acp.ts';
import { workbench } from '../support/workbench.ts';

/** An engine in this process, whose work goes to a scripted agent called `other`. */
export function withAgent(
  turns,
  { files = {}, settings = {}, invocation = {}, ...traits } = {} as ReturnType<typeof JSON.parse>,
) {
  const agent = scriptedAgent(turns, traits);
  const bench = workbench(files, { with: 'other', acp_agents: { other: agent.settings }, ...settings });
  const configure = () => {
    const { engine } = bench;
    engine.configure({ ...engine.invocation, env: { PATH: process.env.PATH, HOME: bench.home }, ...invocation });
    onTestFinished(() => engine.close());
  };
  configure();
  const tell = (intent) => dispatch(bench.engine, intent);
  const work = async (intent) => {
    expect(await tell(intent)).toMatchObject({ ok: true });
    await bench.engine.idle();
    return bench.engine.state.turn!;
  };
  return Object.assign(bench, {
    agent,
    tell,
    chat: (text = 'go') => work({ type: 'prompt', text }),
    runPlan: (options = {}) => work({ type: 'run_plan', path: bench.path('plan.md'), save: true, ...options }),
    notices: () => bench.events('notice').map(({ text }) => text),
    steps: () => bench.engine.state.plan!.tasks.flatMap(({ steps }) => steps),
    /** The nodes whose names begin so, as a viewer has them. */
    nodes(prefix: string) {
      const state = new SessionState();
      const events = ['turn_opened', 'node_opened', 'node'].flatMap(bench.events);
      for (const event of events.sort((a, b) => a.seq - b.seq)) state.apply(event);
      return [...state.tree.nodes.values()].filter(({ name }) => name.startsWith(prefix));
    },
    async resume() {
      await bench.engine.close();
      bench.restart();
      configure();
    },
  });
}
