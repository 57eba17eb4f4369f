import { describe, expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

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

  test("/diff, /undo and /redo leave the user's own command out", async () => {
    const wilk = await project({ files: FILES, script: SCRIPT });
    const { stderr } = await wilk.run(['--no-confirm'], 'go\nrun: touch mine\n/diff\n/undo\ny\nrun: ls\n/redo\ny\n');
    expect(stderr).toContain('--- a/old.txt\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-old');
    expect(stderr).toMatch(/Undid the turn "go"[^]*mine\s+old\.txt[^]*Redid/);
    expect(['new.txt', 'old.txt', 'mine'].filter(wilk.has)).toEqual(['new.txt', 'mine']);
  });
});
