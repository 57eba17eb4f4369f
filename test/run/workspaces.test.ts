import { join } from 'node:path';
import { expect, test } from 'vitest';
import { thisMachine } from '../../src/exec/host.ts';
import { runCommandNode } from '../../src/tools/command.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { folderWith } from '../support/scratch.ts';
import { planSession } from './session.ts';

test('two commands run at once in two workspaces of one session, each with its own checkpoint', async () => {
  const { engine, root, events, ended } = await planSession();
  const [a, b] = ['a', 'b'].map((id) => {
    const { cwd } = folderWith(join(root, id), {});
    const worktree = { number: id, environment: (env) => env, host: async () => thisMachine(cwd) };
    return new Workspace(cwd, join(engine.folder, id), worktree);
  });
  engine.turns.start('both', async (turn) => {
    // Neither ends until the other has begun, so a shared lock would hang them.
    const meet = (workspace, other) =>
      runCommandNode(
        { ...turn, workspace },
        {
          origin: 'model',
          command: `touch ${workspace.id}; until [ -f ../${other}/${other} ]; do sleep 0.02; done`,
        },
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
