// Parts of the docs are generated from the code. `npm test -- -u` rewrites them.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { attemptMachine } from '../machines/attempt.ts';
import { confirmationMachine } from '../machines/confirmation.ts';
import { nodeMachine } from '../machines/node.ts';
import { runMachine } from '../machines/run.ts';
import { stepMachine } from '../machines/step.ts';
import { turnMachine } from '../machines/turn.ts';
import { buildProgram } from '../src/cli/program.ts';
import { SETTINGS, SETTING_KEYS, needsTrust } from '../src/config/settings.ts';
import { BOARD_KEYS } from '../src/dashboard/board/board.ts';
import { keySection } from '../src/dashboard/help.ts';
import { HELP } from '../src/dashboard/keys.ts';
import { REPLAY_HELP } from '../src/dashboard/replay.ts';

const code = (text: string) => `\`${text}\``;
const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (heads: string[], rows: string[][]) =>
  [row(heads), `|${'---|'.repeat(heads.length)}`, ...rows.map(row)].join('\n');
const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

const commandsUnder = (command) => [
  command,
  ...command.commands.filter(({ _hidden }) => !_hidden).flatMap(commandsUnder),
];
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

function commandRow(command) {
  const operands = command.registeredArguments.map((operand) =>
    operand.required ? `<${operand.name()}>` : `[${operand.name()}]`,
  );
  return [
    code([nameOf(command), ...operands].join(' ')),
    command.parent ? sentence(command.description()) : 'Open the dashboard, and start on the prompt',
  ];
}

function trustOf(key) {
  const { fallback } = SETTINGS[key];
  if (typeof fallback !== 'boolean')
    return needsTrust(key, ['/']) ? (key === 'rag.paths' ? 'outside the project' : 'yes') : '';
  const guarded = [true, false].filter((value) => needsTrust(key, value));
  return guarded.length > 1 ? 'yes' : guarded.map((value) => `for ${value}`).join();
}

function edgesOf(state): string[] {
  const guardOf = ({ guard }) =>
    guard ? ` [${[guard.type ?? guard, guard.params?.join(' or ')].filter(Boolean).join(' ')}]` : '';
  const own = [...state.transitions.values()]
    .flat()
    .map((edge) => `${state.key} --> ${(edge.target?.[0] ?? state).key}: ${edge.eventType}${guardOf(edge)}`);
  const start = state.type === 'compound' && !own.length ? [`[*] --> ${state.initial.target[0].key}`] : [];
  return [...start, ...own, ...Object.values(state.states).flatMap(edgesOf)];
}

const diagram = ({ id, root }) =>
  `## ${sentence(id)}\n\n\`\`\`mermaid\nstateDiagram-v2\n${edgesOf(root)
    .map((edge) => `  ${edge}\n`)
    .join('')}\`\`\``;

const PARTS = {
  keys: () =>
    [...HELP, REPLAY_HELP, keySection('On the board', BOARD_KEYS)]
      .map(
        ({ title, rows }) =>
          `### ${title}\n\n${table(
            ['', ''],
            rows.map(([name, about]) => [code(name), about]),
          )}`,
      )
      .join('\n\n'),
  commands: () =>
    table(
      ['Command', 'Does'],
      commandsUnder(buildProgram())
        .filter(({ _actionHandler }) => _actionHandler)
        .map(commandRow),
    ),
  flags: () =>
    table(
      ['Flag', 'Does'],
      buildProgram()
        .options.slice(1)
        .map(({ flags, description }) => [code(flags), sentence(description)]),
    ),
  settings: () =>
    table(
      ['Key', 'Sets', 'Default', 'Needs trust'],
      SETTING_KEYS.map((key) => [
        code(key),
        SETTINGS[key].about,
        SETTINGS[key].fallback === undefined ? '' : code(JSON.stringify(SETTINGS[key].fallback)),
        trustOf(key),
      ]),
    ),
  machines: () =>
    [turnMachine, nodeMachine, confirmationMachine, stepMachine, attemptMachine, runMachine].map(diagram).join('\n\n'),
};

test.each(['dashboard', 'command-line', 'settings', 'machines'])('docs/%s.md is current', async (name) => {
  const written = readFileSync(`docs/${name}.md`, 'utf8');
  expect(written).toContain('<!-- generated: ');
  const current = written.replace(
    /(<!-- generated: (\w+) -->)[^]*?(?=<!-- end -->)/g,
    (_, mark, part) => `${mark}\n\n${PARTS[part]()}\n\n`,
  );
  await expect(current).toMatchFileSnapshot(`../docs/${name}.md`);
});

test('every link in the docs leads somewhere', () => {
  const anchorsIn = (file: string) =>
    readFileSync(file, 'utf8')
      .match(/^#+ .*/gm)!
      .map((heading) =>
        heading
          .replace(/[^\w -]/g, '')
          .trim()
          .toLowerCase()
          .replaceAll(' ', '-'),
      );
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...readdirSync('docs')
      .filter((file) => file.endsWith('.md'))
      .map((file) => `docs/${file}`),
  ];
  const broken = pages.flatMap((page) => {
    const prose = readFileSync(page, 'utf8').replace(/```[^]*?```|`[^`]*`/g, '');
    return [...prose.matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    });
  });
  expect(broken).toEqual([]);
});

test('every command has an example in its help', () => {
  const helpOf = (command) => {
    let help = '';
    command.configureOutput({ writeOut: (text: string) => (help += text) }).outputHelp();
    return help;
  };
  expect(
    commandsUnder(buildProgram())
      .filter((command) => !/Example:\n.*wilk/.test(helpOf(command)))
      .map(nameOf),
  ).toEqual([]);
});
