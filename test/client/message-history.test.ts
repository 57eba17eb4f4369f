import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { historyFor } from '../../src/cli/message-history.ts';
import { projectStateFile } from '../../src/config/project-state.ts';
import { DEFAULTS } from '../../src/config/settings.ts';
import { scratchFolder } from '../support/scratch.ts';

function histories() {
  vi.stubEnv('XDG_STATE_HOME', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const invocation = () => ({ settings: DEFAULTS, env: { SHOP_TOKEN: 'otter-otter-otter' } });
  return (cwd: string) => historyFor({ id: 'a', cwd, takesOver: true, invocation });
}

test('each project has a private history of its own, with no key in it', () => {
  const of = histories();
  of('/a').add(`use otter-otter-otter\nand ghp_${'a1'.repeat(18)}`);
  expect([of('/a').read(), of('/b').read()]).toEqual([['use [key hidden]\nand [secret hidden]'], []]);
  expect(fs.statSync(projectStateFile('history', '/a', 'jsonl')).mode & 0o077).toBe(0);
});

test('it stays small, keeps the newest, and outlives a damaged line', () => {
  const history = histories()('/a');
  const file = projectStateFile('history', '/a', 'jsonl');
  for (let count = 0; count < 200; count++) history.add(`${count} ${'x '.repeat(4000)}`);
  history.add('x'.repeat(20_000));
  fs.appendFileSync(file, '"torn\n');
  expect([fs.statSync(file).size < 510_000, parseInt(history.read().at(-1)!)]).toEqual([true, 199]);
});
