import { describe, expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { fileSizeLimit, project } from '../support/project.ts';
import { until } from '../support/until.ts';

const FILES = { 'old.txt': 'old\n' };
const SCRIPT = [use('file_write', { path: 'new.txt', content: 'new\n' }), sh('rm old.txt'), say('Done.')];

describe.skipIf(lacks('git'))('undo', () => {
  test('wilk undo previews, waits for a yes, and the model hears of it', async () => {
    const wilk = await project({ files: FILES, script: SCRIPT });
    await wilk.ok(['swap them'], 'y\ny\n');
    const unanswered = await wilk.run(['undo']);
    expect(unanswered.stdout).toBe('Undo the turn "swap them".\nBring back:\n  old.txt\nDelete:\n  new.txt\n');
    expect([unanswered.code, (await wilk.run(['undo'], 'n\n')).code, wilk.has('new.txt')]).toEqual([3, 0, true]);
    await wilk.ok(['undo'], 'y\n');
    expect([wilk.has('new.txt'), wilk.read('old.txt')]).toEqual([false, 'old\n']);
    expect(await wilk.run(['undo', '--yes'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/nothing to undo/),
    });
    await wilk.ok(['--continue', 'and now?']);
    expect(wilk.model.heard()).toMatch(/The user ran undo[^]*old\.txt/);
  });

  test.each([
    [['undo', '--yes'], ''],
    [['--continue'], '/undo\ny\n'],
  ])('%j exits with 1 if a file does not fit, and can be repeated', async (args, input) => {
    const wilk = await project({
      files: { big: 'row\n'.repeat(50_000) },
      script: [sh('rm big; touch note'), say('Done.')],
    });
    const isAtRest = async () => (await wilk.sessions())[0].pid === null;
    await wilk.ok(['--no-confirm', 'go']);
    await until(isAtRest);
    expect((await wilk.run(args, input, fileSizeLimit(32))).code).toBe(1);
    await until(isAtRest);
    await wilk.ok(args, input);
    expect(['big', 'note'].filter(wilk.has)).toEqual(['big']);
  });

  test.each([
    ['a file tool', 'quick', use('file_write', { path: 'theirs', content: 'work' })],
    ['a command', 'quick', sh('echo work > theirs')],
    ["the user's own command", 'run: echo work > theirs', say('')],
  ])('leaves what another session wrote meanwhile with %s', async (_how, message, write) => {
    const slow = sh('touch mine; until [ -f ../finish ]; do sleep 0.05; done');
    const script = [slow, ...(message === 'quick' ? [write] : [])];
    const wilk = await project({ script: () => script.shift() ?? say('Done.') });
    const id = (await wilk.ok(['--detach', '--no-confirm', 'slow'])).trim();
    await until(() => wilk.has('mine'));
    await wilk.ok(['--no-confirm'], `${message}\n`);
    wilk.write('../finish', '');
    await wilk.ok(['attach', id]);
    expect(await wilk.ok(['undo', id, '--yes'])).toMatch(/another session may have written them:\n {2}theirs\n/);
    expect(['mine', 'theirs'].filter(wilk.has)).toEqual(['theirs']);
  });

  test("/diff, /undo and /redo leave the user's own command out", async () => {
    const wilk = await project({ files: FILES, script: SCRIPT });
    const { stderr } = await wilk.run(['--no-confirm'], 'go\nrun: touch mine\n/diff\n/undo\ny\nrun: ls\n/redo\ny\n');
    expect(stderr).toContain('--- a/old.txt\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-old');
    expect(stderr).toMatch(/Undid the turn "go"[^]*mine\s+old\.txt[^]*Redid/);
    expect(['new.txt', 'old.txt', 'mine'].filter(wilk.has)).toEqual(['new.txt', 'mine']);
  });
});
