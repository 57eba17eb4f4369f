import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Recorder } from '../../src/engine/recorder.ts';
import { recover } from '../../src/engine/recovery.ts';
import { say, sh } from '../support/model.ts';
import { until } from '../support/until.ts';
import { plan, planSession } from './session.ts';

const item = (text, run, check = '') => `- [ ] ${text}\n${run && `  run: ${run}\n`}${check && `  check: ${check}\n`}`;
/** A command that edits the plan. */
const edit = (from, to) =>
  `node -e "fs.writeFileSync('plan.md', String(fs.readFileSync('plan.md')).replace(${from}, '${to}'))"`;

async function started(markdown, options = {}) {
  const session = await planSession({ markdown, ...options });
  await session.run();
  return session;
}
async function ran(markdown, options = {}) {
  const session = await started(markdown, options);
  await session.ended();
  return session;
}

describe('marks', () => {
  test.each([
    ['CRLF and a BOM', '\ufeff- [ ] a\r\n\trun: true\r\n', '\ufeff- [x] a\r\n\trun: true\r\n'],
    ["the file's own tick", '- [✓] a\n- [?] b\n  run: true', '- [✓] a\n- [✓] b\n  run: true'],
    ['a step with no marker', '1) T\n   * [P] a\n     run: true\n', '1) T\n   * [x] [P] a\n     run: true\n'],
    ["a task's marker", '1. [ ] T\n   - [~] a\n     run: true\n', '1. [x] T\n   - [x] a\n     run: true\n'],
    ['a task with a command', '1. T\n   run: true\n', '1. [x] T\n   run: true\n'],
    [
      'a failure',
      '1. [ ] T\n   - a\n     run: false\n   - [-] b\n2. U',
      '1. [!] T\n   - [!] a\n     run: false\n   - [-] b\n2. U',
    ],
    ['twin steps', item('a', 'true') + item('a', 'false'), '- [x] a\n  run: true\n- [!] a\n  run: false\n'],
  ])('change only the marker: %s', async (_name, before, after) => {
    expect((await ran(before)).read()).toBe(after);
  });

  test('are written as they happen, and not at all with --no-save', async () => {
    const markdown = item('a', 'true') + item('b', 'head -1 plan.md > seen');
    expect((await ran(markdown)).read('seen')).toBe('- [x] a\n');
    const unsaved = await planSession({ markdown });
    await unsaved.run(false);
    await unsaved.ended();
    await unsaved.tick('1.1');
    expect([unsaved.read(), unsaved.states()]).toEqual([markdown, ['todo', 'completed']]);
  });

  test('go through a symbolic link, and keep the mode', async () => {
    const session = await planSession({ markdown: '1. T\n   run: true\n' });
    fs.renameSync(session.path(), session.path('real.md'));
    fs.symlinkSync('real.md', session.path());
    fs.chmodSync(session.path(), 0o640);
    await session.run();
    await session.ended();
    expect([session.read('real.md'), fs.statSync(session.path()).mode & 0o777]).toEqual([
      '1. [x] T\n   run: true\n',
      0o640,
    ]);
  });

  test('are given up with a warning if the file goes, and the run goes on', async () => {
    const session = await ran(item('a', 'rm plan.md') + item('b', 'true'));
    expect([session.states(), session.has('plan.md')]).toEqual([['completed', 'completed'], false]);
    expect(session.notices.filter((text) => text.includes('not being saved'))).toHaveLength(1);
  });

  test('journal one item at a time', async () => {
    const { events } = await ran(item('a', 'true', 'true').repeat(3));
    expect(events.filter(({ type }) => type === 'plan')).toHaveLength(1);
  });
});

test('a failure blocks what follows, until that step is mended', async () => {
  const session = await ran(item('a', 'true', 'cat proof') + item('b', 'touch b') + '# Later\n- [~] c');
  expect(session.state.turn).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/1\.1 \(a\) failed.*exit 1/),
  });
  expect(session.steps().map(({ status }) => status)).toEqual(['FAILED', 'BLOCKED', 'BLOCKED']);
  expect(session.notices).toEqual(['Now blocked: 1.2 b; 2.1 c']);
  expect(session.notes().join()).toContain('No such file');
  session.write('proof', '');
  await session.tick('1.1');
  await session.ended();
  expect([session.states(), session.has('b')]).toEqual([['verified', 'todo', 'todo'], false]);
  expect(session.read()).toContain('- [~] c');
});

test('[B] on a task with a check of its own stops the run in the same words', async () => {
  const session = await ran('1. [B] T\n   check: true\n   - [ ] a\n');
  expect(session.state.turn.reason).toContain('Clear its [B]');
});

test('[B] stops the run, and an unknown marker is named before it starts', async () => {
  const markdown = '- [-] a\n  run: true\n- [B] b\n  run: touch b\n- [ ] c\n';
  const session = await ran(markdown);
  expect(session.state.turn).toMatchObject({ status: 'stopped', reason: expect.stringContaining('Clear its [B]') });
  expect([session.read(), session.has('b')]).toEqual([markdown.replace('[-]', '[x]'), false]);
  expect(session.notices[0]).toContain('plan.md:1: [-] is no known marker');
});

describe('a step stays open', () => {
  const markdown = item('a', 'touch a', 'touch checked');

  test.each([[['no']], [['yes', 'no']]])('after the answers %j', async (answers) => {
    const session = await started(markdown, { settings: { 'commands.confirm': true } });
    for (const kind of answers) await session.answer(kind);
    expect((await session.ended()).status).toBe('stopped');
    expect([session.states(), session.read()]).toEqual([['todo'], markdown]);
  });

  test('and is no new failure, if it failed before and is declined now', async () => {
    const session = await started(markdown.replace('[ ]', '[!]'), { settings: { 'commands.confirm': true } });
    await session.answer('no');
    expect([(await session.ended()).status, session.states()]).toEqual(['stopped', ['failed']]);
  });

  test('with auto-execute off', async () => {
    const session = await ran(markdown, { settings: { 'commands.auto_execute': false } });
    expect([session.states(), session.has('a')]).toEqual([['todo'], false]);
  });

  test('when its check is interrupted, or lost in a crash', async () => {
    const session = await started(item('a', 'true', 'sleep 60'));
    await until(() => session.states()[0] === 'checking');
    const revived = new Recorder();
    for (const [seq, event] of session.events.entries()) revived.fold({ ...event, seq: seq + 1, time: 0 });
    recover(revived);
    expect(revived.state.plan.tasks[0]).toMatchObject({ status: 'IN_PROGRESS', phase: 'DO' });

    await session.send({ type: 'interrupt' });
    expect([(await session.ended()).status, session.states()]).toEqual(['interrupted', ['todo']]);
  });
});

test("a check that the user edits at its prompt becomes the step's", async () => {
  const session = await started(item('a', '', 'touch old'), { settings: { 'commands.confirm': true } });
  await session.answer('yes');
  await until(() => session.state.question?.kind === 'command');
  await session.answer({ kind: 'text', text: 'touch new' });
  await session.ended();
  expect(session.steps()[0]).toMatchObject({ state: 'verified', check: 'touch new' });
});

describe('an edit during the run', () => {
  test('is picked up and kept', async () => {
    const first = item('a', edit('/^/', '# New title\\n\\n'));
    const second = item('b', `printf -- '- [ ] c\\n  run: touch c\\n' >> plan.md`);
    const session = await ran(first + second);
    expect(session.read()).toBe(`# New title\n\n${first}${second}${item('c', 'touch c')}`.replace(/^- \[ /gm, '- [x'));
    expect([session.steps().map(({ id }) => id), session.has('c')]).toEqual([['1.1', '1.2', '1.3'], true]);
  });

  test('with --no-save does not reopen what is done', async () => {
    const session = await planSession({ markdown: item('a', 'true') + item('b', 'echo More. >> plan.md') });
    await session.run(false);
    expect([(await session.ended()).status, session.states()]).toEqual(['completed', ['completed', 'completed']]);
  });

  test('that ticks a step runs its check, and not its command', async () => {
    const session = await ran(item('a', edit('/. . b$/m', '[x] b')) + item('b', 'touch b', 'true'));
    expect([session.states(), session.has('b')]).toEqual([['completed', 'verified'], false]);
  });

  test('leaves no unproved tick for the next run to trust', async () => {
    const session = await ran(item('a', `${edit('/. . b$/m', '[x] b')}; false`) + item('b', 'true', 'false'));
    expect(session.read()).toMatch(/^- \[!\] a[^]*^- \[ \] b/m);
  });

  test.each([
    ['weakens', edit('/false$/m', 'true')],
    ['removes', edit('/^  check.*/m', '')],
    ['deletes the step of', edit('/^- ... b[^]*/m', '')],
  ])('that %s a check asks, and if that is declined the check holds', async (_name, command) => {
    const session = await started(item('a', command) + item('b', 'true', 'false'));
    expect((await session.question()).kind).toBe('action');
    await session.answer('no');
    expect([(await session.ended()).status, session.states()]).toEqual(['failed', ['completed', 'failed']]);
  });

  test('that changes a check as the run fails is reported', async () => {
    const session = await ran(item('a', `${edit('/false$/m', 'true')}; exit 1`) + item('b', 'true', 'false'));
    expect(session.notices.at(-1)).toContain('A check in plan.md was changed');
  });

  test('that changes a check is taken once it is approved', async () => {
    const session = await started(item('a', edit('/false$/m', 'true')) + item('b', 'true', 'false'));
    await session.answer('yes');
    await session.ended();
    expect(session.steps()[1]).toMatchObject({ state: 'verified', check: 'true' });
  });

  test('that keeps unticking steps does not make the run go round', async () => {
    const reset = 'cp clean plan.md; echo >> count';
    const session = await planSession({ markdown: item('a', reset) + item('b', reset) });
    session.write('clean', session.read());
    await session.run();
    expect([(await session.ended()).status, session.read('count')]).toEqual(['stopped', '\n\n']);
  });
});

describe('a step in prose, with no model', () => {
  const markdown = item('Plug it in', '', 'true') + item('b', 'touch b');

  test.each([
    ['an answer', (session) => session.answer('yes')],
    ['Space', (session) => session.tick('1.1')],
    ['a tick in the file', (session) => session.write('plan.md', markdown.replace('[ ]', '[x]'))],
  ])('waits for %s', async (_name, act) => {
    const session = await started(markdown);
    expect(await session.question()).toMatchObject({ kind: 'step', subject: 'Step 1.1: Plug it in' });
    await act(session);
    expect([(await session.ended()).status, session.states()]).toEqual(['completed', ['verified', 'completed']]);
    expect(session.read()).toBe(markdown.replaceAll('[ ]', '[x]'));
  });

  test('ends with an interrupt', async () => {
    const session = await started(markdown);
    await session.question();
    await session.send({ type: 'interrupt' });
    expect([(await session.ended()).status, session.states()]).toEqual(['interrupted', ['todo', 'todo']]);
  });
});

describe('a step in prose, with a model', () => {
  const markdown = `${item('Write the proof', '', 'cat proof')}  - in any words\n${item('b', 'touch b')}`;

  test('is put to it, and checked even if it never claims it', async () => {
    const session = await ran(markdown, {
      script: [sh('touch other'), say('Done!'), sh('touch proof'), say('Now done.')],
    });
    expect(session.model.heard()).toMatch(/Do step 1\.1 now[^]*in any words[^]*line 1[^]*No such file/);
    expect(session.states()).toEqual(['verified', 'completed']);
  });

  const claiming = ({ messages }) => (messages.at(-1).role === 'tool' ? say('Done.') : plan('complete_step'));

  test("comes with the file's prose, once, and with what the commands before it printed", async () => {
    const file = `Keep to ES5.\n\n${item('Lint', 'echo $((6 * 7)) faults')}- [ ] Mend them\n- [ ] Sum up\n`;
    const session = await ran(file, { script: claiming });
    expect(session.model.heard()).toMatch(/42 faults[^]*Keep to ES5[^]*Do step 1\.2 now[^]*Do step 1\.3 now/);
    expect(session.model.heard().match(/Keep to ES5/g)).toHaveLength(1);
    expect(session.states()).toEqual(['completed', 'completed', 'completed']);
  });

  test('of a long file comes with the advice to read it', async () => {
    const session = await ran(`${'Words. '.repeat(2000)}\n\n- [ ] a\n`, { script: claiming });
    expect(session.model.heard()).toContain('Read the beginning of plan.md');
    expect(session.model.heard()).not.toContain('Words.');
  });

  test("can't be claimed before its turn", async () => {
    const script = (_request, number) => (number ? say('No.') : plan('complete_step', { stepId: '1.2' }));
    const session = await ran('- [ ] a\n- [ ] b\n', { script });
    expect(session.model.results()).toEqual([expect.stringContaining('The run is at step 1.1')]);
    expect(session.states()).toEqual(['blocked', 'held']);
  });

  test.each([
    ['a fence', say('```plan\n1. Checklist\n   - [ ] a\n   - [*] b\n   - [x] c\n```')],
    ['a status', plan('update_task', { stepId: '1.3', status: 'FAILED' })],
    ['reopening', plan('update_task', { stepId: '1.1', status: 'TODO' })],
  ])('is the only one that %s can move', async (_name, reply) => {
    const session = await started('- [x] a\n- [ ] b\n- [ ] c\n', { script: [sh('touch work'), reply] });
    await session.question();
    expect(session.states()).toEqual(['completed', 'doing', 'todo']);
  });

  test("comes with its task's notes", async () => {
    const session = await ran('- [ ] 1. Parse\n  - Accept tabs\n  - [ ] 1.1 Test it\n', { script: claiming });
    expect(session.model.heard()).toMatch(/Do step 1\.1 now[^]*Accept tabs/);
  });

  test('fails after three tries', async () => {
    const session = await ran(markdown, { script: (_request, number) => (number ? say('Done!') : sh('touch other')) });
    expect([session.state.turn.status, session.states(), session.model.requests.length]).toEqual([
      'failed',
      ['failed', 'held'],
      4,
    ]);
  });

  test('gets its tries too if it ticks the file', async () => {
    const script = [sh(edit('/. . W/', '[x] W')), say('Ticked.'), sh('touch proof')];
    expect((await ran(markdown, { script })).states()).toEqual(['verified', 'completed']);
  });

  test('is reminded once if it changes nothing and makes no claim, and is then blocked with its words', async () => {
    const session = await ran(markdown, { script: () => say('Which do you prefer?') });
    expect([session.steps()[0], session.model.requests.length]).toMatchObject([
      { status: 'BLOCKED', reason: 'Which do you prefer?' },
      2,
    ]);
  });

  test('is left to the user if it has work, no check and no claim', async () => {
    const session = await started('- [ ] Decide', { script: [sh('touch work'), say('Which do you prefer?')] });
    await session.answer('nobody');
    expect([(await session.ended()).status, session.read()]).toEqual(['stopped', '- [ ] Decide']);
  });

  test("can't replace the plan, tick a command's step or clear a [B]", async () => {
    const script = [
      plan('create', { markdown: '1. Mine' }),
      plan('complete_step', { stepId: '1.2' }),
      plan('update_task', { stepId: '1.3', status: 'TODO' }),
      say('```plan\n1. Checklist\n   - [✓] a\n```'),
    ];
    const session = await ran(`- [ ] a\n${item('b', 'touch b')}- [B] c\n`, { script });
    expect(session.model.results().map((result) => result.includes('Nothing was changed'))).toEqual([true, true, true]);
    expect(session.read()).toBe('- [x] a\n- [x] b\n  run: touch b\n- [B] c\n');
  });
});

describe('after a run that failed, an edit by the model', () => {
  const markdown = item('a', 'true', 'cat proof') + item('b', 'true', 'true');
  async function mended(...script) {
    const session = await ran(markdown, { script });
    await session.begin('mend it');
    await session.ended();
    return session;
  }

  test('leaves no tick whose check fails', async () => {
    const session = await mended(sh(edit('/. . a|.!. a/', '[x] a')), say('Ticked.'));
    expect([session.states(), session.read()]).toEqual([['failed', 'held'], markdown.replace('[ ]', '[!]')]);
    expect(session.model.heard()).toMatch(/has new ticks[^]*No such file/);
  });

  test('has its ticks verified', async () => {
    const session = await mended(sh(`touch proof; ${edit('/- ... /g', '- [x] ')}`));
    expect([session.states(), session.read()]).toEqual([['verified', 'verified'], markdown.replaceAll('[ ]', '[x]')]);
  });

  test('that weakens a check is reported', async () => {
    const session = await mended(sh(edit('/cat proof/', 'true')));
    expect(session.notices.at(-1)).toContain('The check of step 1.1 is not the same in plan.md');
  });
});

describe('Space', () => {
  test('ticks and unticks with no turn, writes the file, and tells the model', async () => {
    const session = await ran('1. [x] T\n   - a\n   - b\n2. [x] U\n');
    await session.tick('1.1');
    await session.tick('2');
    expect(session.read()).toBe('1. [x] T\n   - [ ] a\n   - b\n2. [ ] U\n');
    await session.tick('1.1');
    expect([session.state.turns.length, session.states()]).toEqual([1, ['completed', 'completed', 'todo']]);
    expect(session.notes().at(-1)).toBe('The user ticked step 1.1 of the plan: a');
    expect(await session.tick('1')).toMatchObject({ ok: false, text: expect.stringContaining('tick those') });
  });

  test('runs the check, also of a blocked step', async () => {
    const session = await ran('- [B] a\n  check: false\n');
    await session.tick('1.1');
    expect([(await session.ended()).status, session.read()]).toEqual(['failed', '- [!] a\n  check: false\n']);
  });
});

test('a step whose run: is edited while it asks is ticked only once the new command has run', async () => {
  const session = await started(item('a', 'touch old'), { settings: { 'commands.confirm': true } });
  await session.question();
  session.write('plan.md', item('a', 'touch new'));
  await session.answer('yes');
  await until(() => session.state.question?.subject === 'touch new');
  expect(session.read()).toContain('[ ]');
  await session.answer('yes');
  expect([(await session.ended()).status, session.has('new'), session.states()]).toEqual([
    'completed',
    true,
    ['completed'],
  ]);
});

test('a mark that could not be written is written with the next', async () => {
  const session = await ran(item('a', 'mv plan.md away') + item('b', 'mv away plan.md'));
  expect(session.read().match(/\[x\]/g)).toHaveLength(2);
});

test("a check that is declined at the model's claim is not asked about again", async () => {
  const script = [plan('complete_step'), say('It was declined.')];
  const session = await started(item('a', '', 'touch checked'), { script, settings: { 'commands.confirm': true } });
  await session.answer('no');
  expect(await session.ended()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('no verdict') });
});

test('the journal grows in line with the steps when each one edits the file', async () => {
  const sizeAt = async (count: number) => {
    const steps = Array.from({ length: count }, (_, n) => item(`Step ${n}`, 'echo "  - A note." >> plan.md'));
    const { events } = await ran(steps.join(''));
    return JSON.stringify(events.filter(({ type }) => type === 'plan_revised').at(1)).length;
  };
  expect((await sizeAt(30)) / (await sizeAt(3))).toBeLessThan(1.1);
});

test("the plan's prose and the step's briefing survive a compaction", async () => {
  const long = 'seq 1 1500';
  const script = ({ tool_choice, tools }, number) =>
    !tools || tool_choice === 'none' ? say('Notes.') : number < 5 ? sh(`${long} # ${number}`) : plan('complete_step');
  const session = await ran(`Keep to ES5.\n\n${item('Write the parser', '', 'true')}  - Accept tabs\n`, {
    script,
    settings: { context_window: 8000 },
  });
  const { summary } = session.events.findLast(({ type }) => type === 'compaction');
  expect(summary).toMatch(/Keep to ES5[^]*Do step 1\.1 now[^]*Accept tabs[^]*must pass: true/);
});
