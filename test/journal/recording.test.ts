// To record the fixture again, before its format is released: RECORD_JOURNAL=1 npx vitest run test/journal/recording
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { eventBody } from '../../src/protocol/events.ts';
import { scriptedAgent } from '../support/acp.ts';
import { commitAll } from '../support/git.ts';
import { FORMAT_3, readEvents } from '../support/journals.ts';
import { say, sh, use } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { viewerOf } from '../support/viewer.ts';

const files = {
  'src/year.sh': '# Prints a year in four digits.\nyear=$1\n[ ${#year} = 2 ] && year=19$year\necho $year\n',
  'test.sh': 'year=$(sh src/year.sh 24)\necho "24 is read as $year"\n[ $year = 2024 ]\n',
};
const tasks = [
  { title: 'Find the cause', steps: [{ description: 'Reproduce the failure' }] },
  { title: 'Fix the parser', steps: [{ description: 'Handle two-digit years', check: 'sh test.sh' }] },
  { title: 'Release', steps: [{ description: 'Tag the version' }] },
];
const replies = [
  {
    reasoning: 'A plan first.',
    text: 'I will reproduce it, then fix it.',
    ...use('plan', { action: 'create', tasks }),
  },
  sh('sleep 0.4; sh test.sh'),
  use('delegate', { agent: 'code-analyzer', prompt: 'Where is the century chosen?' }),
  use('file_read', { path: 'src/year.sh' }),
  say('Line 3 of `src/year.sh` always puts **19** in front.'),
  use('plan', { action: 'complete_step', stepId: '1.1' }),
  use('file_read', { path: 'src/year.sh' }),
  use('file_edit', { path: 'src/year.sh', old_text: '19$year', new_text: '20$year' }),
  use('file_write', { path: 'NOTES.md', content: 'Two-digit years belong to this century.\n' }),
  use('plan', { action: 'complete_step', stepId: '2.1' }),
  use('plan', { action: 'update_task', stepId: '3.1', description: 'Tag v1.0.1' }),
  sh('git tag v1.0.1'),
  say('Two-digit years are now read as **20xx**.\n\n| Input | Before | After |\n|---|---|---|\n| `24` | 1924 | 2024 |'),
];

describe.skipIf(lacks('git'))('a recorded session', () => {
  test('can use every type of event, and name no path of this machine', async () => {
    const script = [...replies];
    const wilk = await project({
      files,
      script: () => script.shift() ?? say('The year parser was fixed and checked.'),
    });
    const settings = { acp_agents: { other: scriptedAgent([[{ say: 'It reads well.' }]]).settings } };
    const all = { ...DEFAULTS, model: 'test-model', base_url: wilk.model.url, ...settings };
    const { link, state, idle } = await viewerOf(wilk, { id: '3fa85f6457', settings });
    const sent = async (intent) => expect(await link.send(intent)).toMatchObject({ ok: true });

    await sent({ type: 'prompt', text: 'fix the failing date test' });
    while (state.isWorking) {
      await expect.poll(() => state.question ?? !state.isWorking).toBeTruthy();
      const { id, subject = '' } = state.question ?? {};
      if (subject.startsWith('sleep')) await sent({ type: 'prompt', text: 'leave a note too' });
      const answer = subject.startsWith('git tag') ? { kind: 'no', reason: 'I will tag it' } : { kind: 'yes' };
      if (id) await sent({ type: 'answer', id, answer });
    }
    await sent({ type: 'undo', apply: true });
    await sent({ type: 'redo', apply: true });
    await sent({ type: 'compact' });
    await idle();
    await sent({ type: 'rename', title: 'fix the failing date test' });
    await sent({ type: 'prompt', text: 'what was done?' });
    await idle();
    const { previewed } = await link.send({ type: 'rewind', back: 1 });
    await sent({ type: 'rewind', back: 1, take: 'both', previewed });
    wilk.write('plan.md', '- [ ] Note the version\n  run: echo 1.0.1 > VERSION\n');
    await sent({ type: 'configure', invocation: { settings: { ...all, with: 'other' }, env: wilk.env } });
    await sent({ type: 'prompt', text: 'review the fix' });
    await idle();
    await sent({ type: 'configure', invocation: { settings: all, env: wilk.env } });
    commitAll(wilk.cwd);
    await sent({ type: 'switch', confirm: false });
    await sent({ type: 'run_plan', path: wilk.path('plan.md'), save: true, jobs: 1 });
    await idle();
    await sent({ type: 'stop' });

    const journal = fs.readFileSync(wilk.journal(state.id), 'utf8').replaceAll(wilk.cwd, '/home/user/dates');
    const types = new Set(readEvents(wilk.journal(state.id)).map(({ type }) => type));
    expect(types).toEqual(new Set(eventBody.options.map(({ shape }) => shape.type.value)));
    expect([wilk.root, process.cwd()].filter((path) => journal.includes(path))).toEqual([]);
    if (process.env.RECORD_JOURNAL) fs.writeFileSync(FORMAT_3, journal);
  });
});
