// `npm run pictures`: drives the built program in tmux and draws each state. The README's pictures are among them.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { gate } from '../../test/support/gate.ts';
import { refuse, use } from '../../test/support/model.ts';
import { nightProject, stepAsked } from '../../test/support/night.ts';
import { WILK, project } from '../../test/support/project.ts';
import { repository } from '../../test/support/repository.ts';
import { shopFiles, shopModel } from '../../test/support/shop.ts';
import { until } from '../../test/support/until.ts';
import { FILES, FIX, PLAN } from './demo.ts';
import { screenAsSvg } from './svg.ts';

const FOLDER = 'pictures';
const forever = () => new Promise(() => {});

test('the report of a night', { timeout: 120_000 }, async () => {
  const wilk = await nightProject();
  await wilk.run(['run', 'plan.md', '--unattended']);
  const terminal = wilk.open(['attach'], { columns: 100, rows: 27 });
  await terminal.see('Needs you', 'Merges cleanly');
  writeFileSync('docs/report.svg', screenAsSvg(terminal.tmux('capture-pane', '-p', '-e', '-N'), 100, 'dark'));
});

test("the tutorial's night and morning", { timeout: 180_000 }, async () => {
  const drawn = gate();
  const script = async (request) => {
    if (stepAsked(request) === '1.2' && request.messages.at(-1).role === 'tool') await drawn.wait();
    return shopModel(request);
  };
  const wilk = await repository({ files: shopFiles(), script, settings: { price: { input: 3, output: 15 } } });
  const draw = (terminal, name: string, columns: number) =>
    writeFileSync(
      `docs/tutorial-${name}.svg`,
      screenAsSvg(terminal.tmux('capture-pane', '-p', '-e', '-N'), columns, 'dark'),
    );
  await wilk.ok(['run', 'plan.md', '--unattended', '--detach']);
  const night = wilk.open(['attach'], { columns: 120, rows: 26 });
  await until(() => JSON.stringify(wilk.model.requests.at(-1).messages.slice(-2)).includes('RangeError'));
  await night.see('RangeError');
  draw(night, 'night', 120);
  drawn.open();
  await night.see('Needs you');
  const argv = ['sh', '-c', 'echo "$ wilk tasks report"; "$@" tasks report; exec cat', 'sh', ...WILK];
  const morning = wilk.open([], { columns: 100, rows: 22, argv });
  await morning.see('wilk land');
  draw(morning, 'morning', 100);
});

describe.each([
  [80, 24],
  [120, 40],
  [200, 60],
  [120, 30],
])('%ix%i', (columns, rows) => {
  const size = { columns, rows };
  const draw = (terminal, state: string) => {
    const captured = terminal.tmux('capture-pane', '-p', '-e', '-N');
    mkdirSync(FOLDER, { recursive: true });
    for (const theme of ['dark', 'light'] as const) {
      writeFileSync(`${FOLDER}/${state}-${columns}x${rows}-${theme}.svg`, screenAsSvg(captured, columns, theme));
    }
    if (state === 'asking' && rows === 30) writeFileSync('docs/dashboard.svg', screenAsSvg(captured, columns, 'dark'));
  };

  test('from an empty dashboard to a mended bug, and its replay', async () => {
    let isPlanDrawn = false;
    const planning = {
      ...FIX[0],
      pieces: ["I'll start with the parser and its tests.", () => until(() => isPlanDrawn)],
    };
    const settings = { context_window: 16_000, commands: { allow: ['grep', 'npm test'] } };
    const wilk = await project({ files: FILES, settings, script: [PLAN, planning, ...FIX.slice(1)] });
    const terminal = wilk.open([], size);
    const at = async (state: string, ...seen: (string | RegExp)[]) => {
      await terminal.see(...seen);
      draw(terminal, state);
    };
    await at('empty', 'Type what you want');
    terminal.enter('fix the failing date tests');
    await at('planning', 'start with the parser');
    isPlanDrawn = true;
    await at('diff', 'Apply this change?');
    terminal.enter('y');
    await at('running', '59%');
    rmSync(wilk.path('hold'));
    await at('asking', '(y/n/edit)');
    terminal.enter('y');
    await at('finished', 'Done in');
    terminal.press('C-s');
    await at('statistics', 'Slowest calls');
    terminal.press('Escape');
    await terminal.see('Done in');
    terminal.press('?');
    await at('help', 'While the input is empty');

    const replay = wilk.open(['tasks', 'replay', 'last'], size);
    await replay.see('Replay');
    replay.type(']]]]');
    await replay.see('paused');
    draw(replay, 'replay');
    const board = wilk.open(['tasks'], size);
    await board.see('fix the failing');
    draw(board, 'board');
  });

  test('a failed check, and a refused key', async () => {
    const claim = use('plan', { action: 'complete_step', taskId: '2', stepId: '2.2' });
    const script = [PLAN, claim, claim, claim, refuse(401, { error: { message: 'Incorrect API key' } })];
    const terminal = (await project({ files: FILES, script })).open(
      ['--no-confirm', 'fix the failing date tests'],
      size,
    );
    await terminal.see('Failed after');
    draw(terminal, 'failed');
  });

  test('several agents', async () => {
    const question = { question: 'The audit found two faults.', options: ['Fix both', 'Show the report'] };
    let areAgentsDrawn = false;
    const script = ({ messages, tools }) => {
      const isAgent = !tools.some(({ function: { name } }) => name === 'plan');
      if (!isAgent) return messages.at(-1).role === 'tool' ? { pieces: [forever] } : use('ask_user', question);
      if (messages.length < 3) return use('file_search', { pattern: 'parseDate' });
      if (messages.length < 5 && messages[0].content.includes('secur'))
        return use('file_read', { path: '../home/notes.txt' });
      return { pieces: [() => until(() => areAgentsDrawn), 'Nothing is validated.'] };
    };
    const wilk = await project({ files: { ...FILES, '../home/notes.txt': 'notes' }, script });
    const terminal = wilk.open(['@code-analyzer', '@security-expert', '@researcher', 'audit the date parser'], size);
    await terminal.see('asks:', 'tokens');
    draw(terminal, 'agents');
    areAgentsDrawn = true;
    terminal.enter('y');
    await terminal.see('Custom prompt');
    draw(terminal, 'menu');
  });
});
