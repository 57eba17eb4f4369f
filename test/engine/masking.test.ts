import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { restoreMasks } from '../../src/runtime/unmask.ts';
import { plan } from '../run/session.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { say, sh, use } from '../support/model.ts';
import { project } from '../support/project.ts';
import { workbench } from '../support/workbench.ts';

const [A, B, M] = ['token-aaaa-$&-1234', 'token-bbbb-567890', '[key hidden]'];
const env = { A_TOKEN: A, B_TOKEN: B };

async function afterReading(text: string, others = {}) {
  const bench = workbench({ file: text, ...others });
  bench.engine.configure({ settings: { ...DEFAULTS, ...UNASKED }, env });
  for (const path of ['file', ...Object.keys(others)]) await bench.use('file_read', { path });
  return bench;
}

describe('a file with keys', () => {
  test.each([
    [`A=${A}\nB=${B}\n`, `B=${M}\nDEBUG=1\nA=${M}\n`, `B=${B}\nDEBUG=1\nA=${A}\n`],
    [`A=${A}\r\nB=${B}\r\n`, `export A="${M}" # a\n`, `export A="${A}" # a\r\n`],
    [`OLD=${A}\n`, `NEW=${M}\n`, `NEW=${A}\n`],
    [`[a]\nt=${A}\n[b]\nt=${B}\n`, `[b]\nt=${M}\n[a]\nt=${M}\n`, `[b]\nt=${B}\n[a]\nt=${A}\n`],
    [`{"a":"${A}","b":"${B}"}`, `{"b":"${M}","a":"${M}"}`, `{"b":"${B}","a":"${A}"}`],
    [`# shown as ${M}\nA=${A}\n`, `A=${M}\n# shown as ${M}\n`, `A=${A}\n# shown as ${M}\n`],
    [`Says ${M}.\n`, `Says ${M}, and ${M}.\n`, `Says ${M}, and ${M}.\n`],
    ['No key was ever seen.\n', `${M}\n`, `${M}\n`],
  ])('%j is rewritten as %j', async (old, content, expected) => {
    const bench = await afterReading(old);
    await bench.use('file_write', { path: 'file', content });
    expect(bench.read('file')).toBe(expected);
  });

  test.each([
    [`A=${A}\n`, `A=${M}\nOTHER=${M}\n`],
    [`A=${A}\n`, `B=${M}\n`],
    [`- ${A}\n- ${B}\n`, `- ${M}\n`],
    ['B=a key of an earlier run\n', `B=${M}\n`],
    [`# ${M}\nB=a key of an earlier run\n`, `# ${M}\nB=${M}\n`],
  ])('%j is not rewritten as %j', async (old, content) => {
    const bench = await afterReading(old, { other: `B=${B}` });
    const { result } = await bench.use('file_write', { path: 'file', content });
    expect([bench.read('file'), result]).toEqual([old, expect.stringMatching(/can't be traced.*Use file_edit/)]);
  });

  test.each([
    [{ old_text: `[a]\nt=${M}\n`, new_text: '' }, `[b]\nt=${B}\n`],
    [{ old_text: `[b]\nt=${M}`, new_text: `[c]\nu=${M}` }, `[a]\nt=${A}\n[c]\nu=${B}\n`],
    [{ old_text: `t=${M}`, new_text: `t="${M}"`, replace_all: true }, `[a]\nt="${A}"\n[b]\nt="${B}"\n`],
    [{ old_text: `t=${M}`, new_text: 'ambiguous' }, `[a]\nt=${A}\n[b]\nt=${B}\n`],
  ])('is edited by %j', async (edit, expected) => {
    const bench = await afterReading(`[a]\nt=${A}\n[b]\nt=${B}\n`);
    await bench.use('file_edit', { path: 'file', ...edit });
    expect(bench.read('file')).toBe(expected);
  });

  test('has a diff of what really changed', async () => {
    const bench = await afterReading(`A=${A}\n`);
    expect((await bench.use('file_write', { path: 'file', content: `A=${M}\nDEBUG=1\n` })).summary).toBe('+1 −0');
  });

  test('keeps each key with its name, however its lines are shuffled or dropped', () => {
    const lines = [`A=${A}`, `B=${B}`, `C=${A}`, `D=${M}`, 'E=1', ''];
    const masked = (text: string) => text.replaceAll(A, M).replaceAll(B, M);
    fc.assert(
      fc.property(fc.shuffledSubarray(lines), (kept) => {
        expect(restoreMasks(masked(kept.join('\n')), lines.join('\n'), [A, B], true)).toBe(kept.join('\n'));
      }),
    );
  });

  test('in its name is undone under that name, and after a resume never under the mask', async () => {
    const bench = await afterReading('', { [B]: 'text' });
    await bench.command('rm token-*');
    await bench.send({ type: 'undo', apply: true });
    await bench.command('rm token-*');
    bench.restart();
    expect((await bench.send({ type: 'undo', apply: true })).text).toMatch(/no copy was kept.*\n {2}\[key hidden\]/);
    expect(bench.sh('ls')).toBe('file\n');
  });
});

describe('a command', () => {
  test("of the model's, its check and its address are refused with a mask", async () => {
    const steps = [{ description: 'Gone', check: `! grep -F '${M}' file` }];
    const script = [
      sh('cat file'),
      sh(`echo '${M}' > file`),
      plan('create', { tasks: [{ title: 'T', steps }] }),
      use('web_fetch', { url: `http://127.0.0.1:9/?key=${M}` }),
      say('Done.'),
    ];
    const session = await conversation({ files: { file: B }, script, settings: UNASKED, env });
    await session.ask('go');
    expect(session.model.results().slice(1)).toEqual(Array(3).fill(expect.stringContaining('stands for a key')));
    expect([session.read('file'), session.state.plan]).toEqual([B, undefined]);
  });

  test('keeps its key when it is edited at its question, or run again as it was shown', async () => {
    const session = await conversation({ script: [sh(`echo ${B} >> out`), say('Done.')], env });
    await session.begin('go');
    await session.answer({ kind: 'text', text: `echo edited ${M} >> out` });
    await session.ended();
    for (const command of [`echo edited ${M} >> out`, `echo other ${M} >> out`]) {
      await session.send({ type: 'run_command', command });
      await session.ended();
    }
    expect(session.read('out')).toBe(`edited ${B}\nedited ${B}\n`);
  });

  test('of a plan runs as it is written, in a resumed session too, and is stored masked', async () => {
    const markdown = `- [ ] Remove ${B}\n  run: echo ${B} '${M}' > ran\n  check: ! grep -F ${B} source\n`;
    const script = [plan('complete_step', { stepId: '1' }), say('Done.')];
    const wilk = await project({ files: { 'plan.md': markdown, source: B }, env, script });
    const run = async (...flags) => (await wilk.run(['run', 'plan.md', '--no-confirm', ...flags])).code;
    expect([await run(), wilk.read('ran')]).toEqual([1, `${B} ${M}\n`]);
    await wilk.run(['tasks', 'stop']);
    await wilk.run(['--continue', '--no-confirm', 'claim it']);
    expect([wilk.read('plan.md').includes('[x]'), await run('--continue')]).toEqual([false, 1]);
    wilk.write('source', '');
    expect(await run('--continue')).toBe(0);
    expect(wilk.read(wilk.journal((await wilk.sessions())[0].id)) + wilk.model.heard()).not.toContain(B);
  });

  test('that is recalled from a memory file is refused, and the keys in that file stay', async () => {
    const memory = JSON.stringify([
      { role: 'user', content: `Use ${B}` },
      { role: 'user', content: `$ echo ${M}` },
    ]);
    const wilk = await project({ files: { 'm.json': memory }, env, script: [sh(`echo ${M} > out`), say('Done.')] });
    await wilk.ok(['--memory', 'm.json', '--no-confirm', 'again']);
    expect([wilk.has('out'), JSON.parse(wilk.read('m.json'))[0].content]).toEqual([false, `Use ${B}`]);
  });
});
