import fs from 'node:fs';
import { expect, test } from 'vitest';
import { say } from '../support/model.ts';
import { fileSizeLimit, project } from '../support/project.ts';

const PADDING = 'x'.repeat(50_000);

test.each([
  ['plan.md', `1. Task\n   - Step\n     run: true\n\n${PADDING}\n`, ['run', 'plan.md', '--no-confirm']],
  ['plan.md', `${PADDING}\n\n- [ ] Step\n  run: true\n`, ['run', 'plan.md', '--no-confirm']],
  ['m.json', JSON.stringify([{ role: 'user', content: 'hi', kept: PADDING }]), ['--memory', 'm.json', 'go']],
  ['.wilkrc.json', `// ${PADDING}\n{}\n`, ['config', 'set', '--project', 'model', 'other']],
])("%s stays as it was if it can't be written, and the exit code says so (%#)", async (name, text, args) => {
  const wilk = await project({ files: { [name]: text }, script: [say('Hello.')] });
  const { code, stderr } = await wilk.run(args, '', fileSizeLimit(32));
  expect([code, wilk.read(name) === text, fs.readdirSync(wilk.cwd)]).toEqual([1, true, [name]]);
  expect(stderr).toMatch(/can't be written/);
});

test('an export that does not fit leaves the earlier one', async () => {
  const wilk = await project({ files: { 'out.md': 'earlier' }, script: [say(PADDING)] });
  await wilk.ok(['go']);
  const { code } = await wilk.run(['tasks', 'export', 'last', '--output', 'out.md'], '', fileSizeLimit(32));
  expect([code, wilk.read('out.md'), fs.readdirSync(wilk.cwd)]).toEqual([1, 'earlier', ['out.md']]);
});
