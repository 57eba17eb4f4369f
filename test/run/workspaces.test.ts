import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workerConversation } from '../../src/protocol/conversations.ts';
import { openFile } from '../../src/run/file/edits.ts';
import { runPlan } from '../../src/run/run.ts';
import { modelWorker } from '../../src/run/workers/model.ts';
import { personWorker } from '../../src/run/workers/person.ts';
import { runCommandNode } from '../../src/tools/command.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { say } from '../support/model.ts';
import { folderWith } from '../support/scratch.ts';
import { plan, planSession } from './session.ts';

test('two commands run at once in two workspaces of one session, each with its own checkpoint', async () => {
  const { engine, root, events, ended } = await planSession();
  const [a, b] = ['a', 'b'].map((id) => new Workspace(folderWith(join(root, id), {}).cwd, join(engine.folder, id), id));
  engine.turns.start('both', async (turn) => {
    // Neither ends until the other has begun, so a shared lock would hang them.
    const meet = (workspace, other) =>
      runCommandNode(
        { ...turn, workspace },
        { origin: 'model', command: `touch ${workspace.id}; until [ -f ../${other}/${other} ]; do sleep 0.02; done` },
      );
    await Promise.all([meet(a, 'b'), meet(b, 'a')]);
    return { status: 'completed' };
  });
  expect((await ended()).status).toBe('completed');
  const checkpoints = events.filter(({ type }) => type === 'checkpoint');
  expect(
    checkpoints.map(({ workspace, revisions }) => `${workspace}: ${revisions.map(({ path }) => path)}`).sort(),
  ).toEqual(['a: a', 'b: b']);
});

test("a model worker with a conversation of its own hears nothing of another's", async () => {
  const script = ({ messages }) => (messages.at(-1).role === 'tool' ? say('Done.') : plan('complete_step'));
  const session = await planSession({ markdown: '- [ ] First\n- [ ] Second\n', script });
  const { engine, model } = session;
  const workers = { for: () => modelWorker(workerConversation(engine.state.seq)), person: personWorker };
  engine.turns.start('run', (turn) => runPlan(turn, openFile(engine, session.path()), true, workers));
  await session.ended();
  expect(session.states()).toEqual(['completed', 'completed']);
  expect(model.heard().match(/Do step [\d.]+/g)).toEqual(['Do step 1.2']);
  expect(JSON.stringify(engine.conversations.messagesOf('main'))).not.toContain('Do step');
});
