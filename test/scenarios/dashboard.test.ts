import { describe, expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { isRunning, lacks } from '../support/programs.ts';
import { WILK, project } from '../support/project.ts';
import { until } from '../support/until.ts';

/** Alternate screen, cursor, wrapping and mouse, as tmux sees them. */
const modesOf = (terminal) =>
  ['alternate_on', 'cursor_flag', 'wrap_flag', 'mouse_any_flag'].map(terminal.variable).join('');
const AS_FOUND = '0110';

describe.skipIf(lacks('tmux'))('in tmux', () => {
  test('a bug is mended from prompt to passing check', async () => {
    const files = { 'add.sh': 'echo $(($1 - $2))\n' };
    const script = [
      use('plan', { action: 'create', markdown: '1. Mend\n   - [ ] Add up\n     check: test $(sh add.sh 2 3) = 5' }),
      use('file_read', { path: 'add.sh' }),
      use('file_edit', { path: 'add.sh', old_text: '-', new_text: '+' }),
      use('plan', { action: 'complete_step', taskId: '1', stepId: '1.1' }),
      say('It **adds** now.'),
    ];
    const wilk = await project({ files, script });
    const terminal = wilk.open(['mend add.sh']);
    await terminal.see('Read(add.sh)', '+ echo $(($1 + $2))', 'Apply this change?');
    terminal.enter('y');
    await terminal.see('(y/n/edit)');
    terminal.enter('y');
    await terminal.see('✓✓ 1.1 Add up', 'It adds now.', '1 file changed');
    terminal.enter('exit');
    await terminal.see('[exit 0]');
    expect([wilk.read('add.sh'), modesOf(terminal)]).toEqual(['echo $(($1 + $2))\n', AS_FOUND]);
  });

  test('code is coloured, by libraries that the build keeps out of the first frame', async () => {
    const wilk = await project({ script: [say('```py\nimport os\n```\n\n```sql\nselect one\n```')] });
    const terminal = wilk.open(['go']);
    await terminal.see('select one', 'Done in');
    const coloured = terminal.tmux('capture-pane', '-p', '-e').replaceAll('\x1b[49m', '');
    for (const keyword of ['import', 'select']) expect(coloured).toContain(`\x1b[35m${keyword}\x1b[`);
  });

  test('Ctrl+D leaves the work running, and says how to come back', async () => {
    const wilk = await project({ script: [sh('touch made')] });
    const terminal = wilk.open(['go']);
    await terminal.see('(y/n/edit)');
    terminal.press('C-d');
    const [{ id, status }] = await wilk.sessions();
    await terminal.see(`Come back with: wilk attach ${id}`, '[exit 0]');
    expect(status).toBe('waiting');

    const board = wilk.open(['tasks']);
    await board.see('1 waiting', 'Shell(touch made)');
    board.press('Enter');
    await board.see('(y/n/edit)');
    board.enter('y');
    await board.see('Done in');
    expect(wilk.has('made')).toBe(true);
    board.press('C-d');
    await board.see('Inbox', 'completed');
  });

  test('the board answers, stops, filters and starts sessions', async () => {
    const wilk = await project({ script: [sh('touch made'), sh('touch more'), { text: 'Hello there.' }] });
    await wilk.run([], 'run: echo here\n');
    await wilk.run(['--detach', 'elsewhere'], '', ['sh', '-c', 'cd "$HOME" && exec "$@"', 'sh']);
    const board = wilk.open(['tasks'], { columns: 80, rows: 24 });
    await board.see('1 waiting');
    board.press('a');
    await board.see('$ touch made');
    board.enter('y');
    await board.see('Answered', 'touch more');
    board.press('x');
    await board.see('Stop "elsewhere"?');
    board.enter('y');
    await board.see('Stopped', 'interrupted');
    expect([wilk.has('../home/made'), wilk.has('../home/more')]).toEqual([true, false]);

    board.press('Tab');
    await board.see('1 of 2 in all', 'echo here');
    board.press('Tab', '/');
    board.enter('home');
    await board.see('Inbox home', 'elsewhere');
    await board.seeNo('echo here');
    board.press('Escape');
    await board.see('echo here');
    board.press('n');
    await board.see('Tasks');
    board.enter('greet');
    await board.see('Hello there', 'Done in');
    board.enter('exit');
    await board.see('3 in all');
    board.press('q');
    await board.see('[exit 0]');
  });

  test.each([
    ['SIGTERM', 143],
    ['SIGINT', 130],
    ['SIGHUP', 129],
    ['SIGUSR2', 1],
  ])('ended by %s, it leaves the terminal as it was', async (signal, code) => {
    // SIGUSR2 stands in for a fault in Wilk's own code.
    const crash =
      "process.on('SIGUSR2', () => { throw new Error('A fault.'); }); require('fs').writeFileSync('pid', `${process.pid}`);";
    const wilk = await project({ files: { 'crash.cjs': crash }, settings: { ui: { mouse: true } } });
    const shell = 'stty -g > before; "$@"; code=$?; stty -g > after; exit $code';
    const terminal = wilk.open([], { argv: ['sh', '-c', shell, 'sh', WILK[0], '-r', './crash.cjs', WILK[1]] });
    await terminal.see('Tasks');
    expect(modesOf(terminal)).toBe('1101');
    process.kill(Number(wilk.read('pid')), signal);
    await terminal.see(`[exit ${code}]`, ...(code === 1 ? ['wilk: A fault.'] : []));
    expect([modesOf(terminal), wilk.read('after')]).toEqual([AS_FOUND, wilk.read('before')]);
  });

  test('Ctrl+Z gives the shell its terminal, and fg brings the draft back at the new size', async () => {
    const terminal = (await project()).open([], { argv: ['bash', '--norc', '-i'] });
    terminal.enter(WILK.join(' '));
    await terminal.see('Tasks');
    terminal.type('a draft');
    terminal.press('C-z');
    await terminal.see('Stopped');
    expect(modesOf(terminal)).toBe(AS_FOUND);
    terminal.resize(90, 20);
    terminal.enter('fg');
    await terminal.see('› a draft', /^└─{88}┘$/m);
    terminal.type('!');
    await terminal.see('› a draft!');
  });

  test('keys typed during start-up are kept, Enter too', async () => {
    const wilk = await project();
    const terminal = wilk.open([], {
      argv: ['sh', '-c', 'until [ -e typed ]; do sleep 0.02; done; exec "$@"', 'sh', ...WILK],
    });
    terminal.enter('run: echo $((6 * 7))-ok');
    terminal.type('and more');
    await terminal.see('and more');
    wilk.write('typed', '');
    await terminal.see('42-ok', '› and more');
  });

  test('a storm of resizes ends in a whole screen', async () => {
    const terminal = (await project({ script: [sh('ls')] })).open(['go']);
    await terminal.see('(y/n/edit)');
    for (let n = 0; n < 40; n++) terminal.resize(2 + ((n * 37) % 150), 1 + ((n * 13) % 50));
    terminal.resize(80, 24);
    await terminal.see(/^└─{78}┘$/m, '(y/n/edit)', '? help');
  });

  test("Ctrl+G opens the draft, and a step's file link, in $EDITOR", async () => {
    const files = {
      'edit.sh': 'echo edited >> "$1"',
      'my notes.txt': '',
      'plan.md': '- [ ] Read [the notes](my%20notes.txt)\n',
    };
    const wilk = await project({ files, env: { EDITOR: 'sh edit.sh' } });
    const terminal = wilk.open(['run', 'plan.md']);
    await terminal.see('(y/n)');
    terminal.press('Left', 'C-g');
    await until(() => wilk.read('my notes.txt') === 'edited\n');
    await terminal.see('Tasks');
    terminal.type('un');
    await terminal.see('(y/n): un');
    terminal.press('C-g');
    await terminal.see('unedited');
  });

  test('Space finishes a step that is done by hand, and the file is marked', async () => {
    const wilk = await project({ files: { 'plan.md': '- [ ] Ring the bell\n- [ ] Fail\n  run: false\n' } });
    const terminal = wilk.open(['run', 'plan.md', '--no-confirm']);
    await terminal.see('(y/n)');
    terminal.press('Left', 'Space');
    await terminal.see('Failed after');
    terminal.enter('exit');
    await terminal.see('[exit 1]');
    expect(wilk.read('plan.md')).toBe('- [x] Ring the bell\n- [!] Fail\n  run: false\n');
  });

  test("asks before it takes a project's loose settings", async () => {
    const wilk = await project({
      files: { '.wilkrc.json': '{"commands": {"confirm": false}}' },
      script: [sh('touch made')],
    });
    const terminal = wilk.open(['go']);
    await terminal.see('commands.confirm = false', 'Trust these settings?');
    expect(wilk.model.requests).toEqual([]);
    terminal.enter('y');
    await terminal.see('no confirm', 'Done in');
    expect(wilk.has('made')).toBe(true);
  });

  test('the first message sets up a server, and the choice is saved without its key', async () => {
    const wilk = await project({ env: { MY_KEY: 'sk-mine-0123456789' } });
    const terminal = wilk.open(['hello']);
    await terminal.see('Where does yours run?');
    terminal.enter('another');
    await terminal.see('Address:');
    terminal.enter(wilk.model.url);
    await terminal.see("key's variable");
    terminal.enter('MY_KEY');
    await terminal.see('Nothing more.', 'test-model');
    const saved = JSON.parse(wilk.read('../home/.config/wilk/config.json'));
    expect(saved).toEqual({ base_url: wilk.model.url, api_key_env: 'MY_KEY', model: 'test-model' });
  });

  test('exit ends the engine with the dashboard', async () => {
    const wilk = await project();
    const terminal = wilk.open(['run: true']);
    await terminal.see('Done in');
    const [{ pid }] = await wilk.sessions();
    terminal.enter('exit');
    await terminal.see('[exit 0]');
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test('in plain mode, a "y" that was begun before the question does not answer it', async () => {
    let reply;
    const held = new Promise((resolve) => (reply = resolve));
    const wilk = await project({ script: () => held });
    const terminal = wilk.open(['--plain', 'go']);
    await until(() => wilk.model.requests.length > 0);
    terminal.type('y');
    await terminal.see(/^y$/m);
    reply(sh('touch made'));
    await terminal.see('(y/n/edit)');
    terminal.press('Enter');
    await terminal.see('That is no answer');
    expect(wilk.has('made')).toBe(false);
  });

  test('TERM=dumb gets plain mode', async () => {
    const terminal = (await project()).open([], { argv: ['env', 'TERM=dumb', ...WILK] });
    await terminal.see('run a command of your own', /^>/m);
    expect(modesOf(terminal)).toBe(AS_FOUND);
  });
});
