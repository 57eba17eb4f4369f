import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { nightProject } from '../support/night.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';

const NIGHT = ['run', 'plan.md', '--unattended', '--no-confirm'];
const FIRST_LINE = /plan\.md · 5 of 7 landed on wilk\/plan · 2 proved, [^]*2\s+need\s+you\s+·\s[\d.ms\s]+·\s+\$\d/;

test('a night is reported in every form, and reviewed from the dashboard', { timeout: 120_000 }, async () => {
  const wilk = await nightProject();
  const { code, stderr } = await wilk.run([...NIGHT, '--max-cost', '5', '--max-time', '2h']);
  const text = await wilk.ok(['tasks', 'report']);
  expect(code).toBe(1);
  expect(stderr.endsWith(text)).toBe(true);
  expect(stderr).toContain('✓✓ 1.1 Read an empty text as zero  red → green');
  expect(text.split('\n\n')[0]).toMatch(FIRST_LINE);
  expect(text).toMatch(
    /✗  2\.1 Support negative numbers +kept as wilk\/plan-2\.1\s+failed after 6 tries: AssertionError/,
  );
  expect(text).toMatch(
    /✓! 3\.1 [^]* passes only with test\/radix\.js changed.*\s+Its worker: "The test asserted the old default\."/,
  );
  expect(text).toMatch(/✓= 1\.3 Rename the helper +still green.* +\+2 −2 +1 file/);
  expect(text).toMatch(/wilk run plan\.md --branch wilk\/plan --unattended --no-confirm --max-cost 5 --max-time 2h/);
  expect(await wilk.ok(['tasks', 'list'])).toMatch(/5\/7, 2 need you +\$\d/);
  for (const format of ['md', 'html'])
    expect(await wilk.ok(['tasks', 'export', '--format', format, '--output', '-'])).toMatch(
      /5 of 7 landed[^]*Needs you[^]*(## |<h2>)Plan/,
    );

  const screen = wilk.open(['attach'], { columns: 80, rows: 24 });
  await screen.see(FIRST_LINE, 'ran on wilk/plan · unattended · no confirm');
  screen.press('Down', 'Enter');
  await screen.see('Step 2.1', /Checks[^]*node test\/signs\.js/);
  screen.press('Escape');
  await screen.see('Needs you');
  screen.enter('/diff 3.1');
  await screen.see(/Changes\n.*test\/radix\.js/);
  screen.enter('/undo 4.1');
  await screen.see('Undo this?');
  screen.enter('y');
  await screen.see('4 of 7 landed');
  expect(wilk.git('show', 'wilk/plan:README.md')).toBe('# Parse');
  screen.press('Escape');
  await screen.see('Tasks');
  screen.press('C-e');
  await screen.see('Needs you');
});

test('a killed run is reported as interrupted, with what it had landed', async () => {
  const plan = '- [ ] One\n  run: touch one\n- [ ] Two\n  run: echo begun; sleep 60\n';
  const wilk = await project({ files: { 'plan.md': plan } });
  commitAll(wilk.path('.'));
  const { output, ended } = wilk.start(NIGHT);
  await until(() => output.stderr.includes('  begun'));
  expect(await wilk.ok(['tasks', 'report'])).toMatch(
    /1 of 2 landed on wilk\/plan · 1 with no check · running[^]*wilk attach/,
  );
  process.kill((await wilk.sessions())[0].pid, 'SIGKILL');
  await ended;
  expect(await wilk.ok(['tasks', 'report'])).toMatch(/· interrupted ·[^]*○ +\S+ Two +interrupted[^]*do the 1 left/);
  expect(JSON.parse(await wilk.ok(['tasks', 'report', '--json']))).toMatchObject({
    status: 'interrupted',
    steps: [{ commit: expect.any(String), files: ['one'] }, { commit: null }],
  });
});

test('notify.command gets the first line', async () => {
  const settings = { notify: { command: 'echo "$WILK_TEXT" > "$WILK_CWD/told"' } };
  const wilk = await project({ files: { 'plan.md': '- [ ] One\n  run: touch one\n', told: '' }, settings });
  commitAll(wilk.path('.'));
  await wilk.ok([...NIGHT, '--detach']);
  await until(() => wilk.read('told'));
  expect(wilk.read('told')).toMatch(/^plan\.md · 1 of 1 landed on wilk\/plan · 1 with no check · [\d.]+m?s\n$/);
});

test('a second session in a folder where one is at work is told of --branch', async () => {
  const wilk = await project({ files: { 'a.md': '- [ ] Wait\n  run: sleep 60\n', 'b.md': '- [ ] Go\n  run: true\n' } });
  const second = ['run', 'b.md', '--no-confirm', '--no-save'];
  expect((await wilk.run(second)).stderr).not.toContain('--branch');
  const id = (await wilk.ok(['run', 'a.md', '--no-confirm', '--detach'])).trim();
  expect((await wilk.run(second)).stderr).toMatch(new RegExp(`Session ${id} .* at work in this folder.*--branch`));
  await wilk.open().see(`Session ${id}`, '--branch');
});

test('the example asks once, shows a report, and leaves nothing behind', async () => {
  const files = Object.fromEntries(
    ['examples/report.md', 'package.json', 'LICENSE'].map((name) => [name, readFileSync(name, 'utf8')]),
  );
  const wilk = await project({ files });
  cpSync('dist', wilk.path('dist'), { recursive: true });
  const screen = wilk.open(['run', 'examples/report.md', '--no-save'], { columns: 80, rows: 24 });
  await screen.see('"all" approves the plan\'s 7 commands', '2.2 run: rm -r example.tmp');
  screen.enter('all');
  await screen.see('report.md · 4 of 4 done', /Archive the program +ran and passed/);
  expect(readdirSync(wilk.path('.')).sort()).toEqual(['LICENSE', 'dist', 'examples', 'package.json']);
});

test('the command that carries on keeps the model and the hosts, but no password', async () => {
  const wilk = await project({ files: { 'plan.md': '- [ ] Fail\n  run: false\n' } });
  const flags = ['--model', 'big', '--base-url', 'http://me:pw@127.0.0.1:9/v1?key=k', '--allow-host', '*.example.com'];
  await wilk.run(['run', 'plan.md', '--no-confirm', ...flags]);
  expect(await wilk.ok(['tasks', 'report'])).toContain(
    "wilk run plan.md --no-confirm --model big --base-url http://127.0.0.1:9/v1 --allow-host '*.example.com'",
  );
});
