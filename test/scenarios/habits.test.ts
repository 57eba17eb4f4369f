import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { say, sh } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { API_KEY, WILK, project } from '../support/project.ts';

const lastRequest = (wilk) => JSON.stringify(wilk.model.requests.at(-1).messages.slice(1));
const inFolder = (folder: string) => ['sh', '-c', 'cd "$0" && exec "$@"', folder];

describe('in plain mode', () => {
  test('/rename, /export, /clear and /resume, and a piped ! stays a message', async () => {
    const wilk = await project({ files: { 'mine.md': 'mine' }, script: () => say('Noted.') });
    const lines = [
      '!touch zebra',
      '/rename Stripes',
      '/export mine.md',
      '/export out.md',
      '/confirm off',
      '/clear',
      'okapi',
    ];
    const { stderr } = await wilk.run([], `${lines.join('\n')}\n/resume\n`);
    expect([wilk.has('zebra'), wilk.read('mine.md')]).toEqual([false, 'mine']);
    expect(wilk.read('out.md')).toMatch(/Stripes[^]*touch zebra/);
    expect(lastRequest(wilk)).not.toContain('zebra');
    expect(stderr).toMatch(/Wilk .*no confirm[^]*Stripes\nName one/);
    const [, { id }] = await wilk.sessions();
    await wilk.ok([], `/resume ${id}\nmore\n`);
    expect(lastRequest(wilk)).toMatch(/zebra.*more/);
    expect((await wilk.run(['--resume'])).code).toBe(2);
  });

  test("the user's own command has their keys and editor, and the model's has neither", async () => {
    const show = 'echo "$OPENAI_API_KEY $EDITOR" >>seen';
    const wilk = await project({ script: [sh(show), say('Done.')], env: { EDITOR: 'ed' } });
    await wilk.ok(['--no-confirm'], `run: ${show}\ngo\n`);
    expect(wilk.read('seen')).toBe(`${API_KEY} ed\n false\n`);
  });

  test('a session carries on in its renamed folder, and in no other', async () => {
    const wilk = await project({ script: [sh('touch made'), say('Made.'), say('Again.')] });
    await wilk.ok(['--no-confirm', 'first']);
    const [{ id }] = await wilk.sessions();
    const moved = join(wilk.root, 'moved');
    fs.renameSync(wilk.cwd, moved);
    fs.mkdirSync(wilk.cwd);
    expect((await wilk.run(['--continue', 'more'], '', inFolder(wilk.home))).code).toBe(2);
    expect((await wilk.run(['--continue'], 'more\n/undo\ny\n', inFolder(moved))).code).toBe(0);
    expect(lastRequest(wilk)).toMatch(/first.*folder is now .*moved.*more/);
    expect([fs.readdirSync(moved), await wilk.sessions()]).toMatchObject([[], [{ id, cwd: moved }]]);
  });
});

describe.skipIf(lacks('tmux'))('in a terminal', () => {
  test('Shift+Enter is asked for, and keys still work once the terminal reports their modifiers', async () => {
    const wilk = await project({ script: [say('Noted.')] });
    const argv = ['sh', '-c', 'tmux set -s extended-keys on; exec "$@"', 'sh', ...WILK];
    const screen = wilk.open([], { argv });
    await screen.see('Tasks');
    screen.press('x', 'C-u', 'a', 'S-Enter', 'B', 'Enter');
    await screen.see('Noted.');
    expect(wilk.model.requests[0].messages.at(-1).content).toBe('a\nB');
  });

  test('a session whose folder was copied and removed carries on where the user says', async () => {
    const wilk = await project({ files: { 'a.txt': '' }, script: [say('Noted.')] });
    await wilk.ok(['first']);
    const [{ id }] = await wilk.sessions();
    const copy = join(wilk.root, 'copy');
    fs.cpSync(wilk.cwd, copy, { recursive: true });
    fs.rmSync(wilk.cwd, { recursive: true });
    const screen = wilk.open([], { argv: [...inFolder(copy), ...WILK, '--resume', id, '--plain'], columns: 200 });
    await screen.see('the same project?');
    screen.enter('y');
    await screen.see('end the session');
    screen.enter('!touch made');
    await screen.see('Done in');
    screen.enter('!!test -t 0 && test -f made');
    await screen.see('had the terminal: exit 0');
    fs.mkdirSync(wilk.cwd);
  });

  test('a bare --resume, /new, history across sessions, /resume and !!', async () => {
    const wilk = await project({ script: [say('Noted the zebra.'), say('Noted the okapi.')] });
    await wilk.ok(['remember this']);
    const screen = wilk.open(['--resume']);
    await screen.see('remember this');
    screen.press('Enter');
    await screen.see('Noted the zebra');
    screen.enter('/new');
    await screen.see('Carry on with: /resume');
    screen.enter('another');
    await screen.see('Noted the okapi');
    expect(lastRequest(wilk)).not.toContain('zebra');
    screen.press('C-p', 'C-p', 'C-p');
    await screen.see(/› remember this\n/);
    screen.press('C-u');
    screen.enter('/resume');
    await screen.see('Carry on which');
    screen.press('Enter');
    await screen.see('Noted the zebra');
    screen.enter('!!read -p "Wo""rd: " word; echo $word > heard; exit 4');
    await screen.see('Word:');
    screen.enter('otter');
    await screen.see('had the terminal: exit 4');
    expect(wilk.read('heard')).toBe('otter\n');
  });
});
