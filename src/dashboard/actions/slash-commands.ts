import { resolve } from 'node:path';
import { blank, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import { indent, wrap } from '../../../widgets/text/wrap.ts';
import type { IntentOf } from '../../protocol/intents.ts';
import {
  SLASH_COMMANDS,
  initIntent,
  planIntent,
  switchIntent,
  type SlashCommand,
  type SlashTable,
} from '../../session/slash.ts';
import type { TreeNode } from '../../session/tree.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Controls } from '../controls.ts';
import { pick } from '../input/dialogs.ts';
import { statusMark } from '../marks.ts';
import { toggleStatistics } from '../pane-keys.ts';
import { showChanges } from './show-changes.ts';
import { quit } from './ending.ts';
import { switchModel } from './setup.ts';
import { copyReply, exportFromDashboard, resume, rewindSession, startNew } from './sessions.ts';

export const COMMANDS = {
  ...SLASH_COMMANDS,
  run: { argument: '[plan.md]', about: 'Work through a plan file; with none named, the last one again' },
  report: { about: 'Show the report of the plan' },
  history: { about: 'Search the commands that have run, and run one again' },
  stats: { about: 'Show statistics' },
  exit: { about: 'End the session; so do exit and quit' },
} satisfies Record<string, SlashCommand>;

async function previewThenApply(controls: Controls, intent: IntentOf<'undo' | 'redo'>, prompt: string): Promise<void> {
  const preview = await controls.request(intent);
  if (preview && (await controls.questions.confirm({ prompt, subject: preview.text ?? '' })))
    await controls.request({ ...intent, apply: true, previewed: preview.previewed });
}

async function showLoaded(controls: Controls): Promise<void> {
  const text = (await controls.request({ type: 'list_loaded' }))?.text;
  const draw = (width: number): Line[] =>
    (text ?? '').split('\n').flatMap((line) => {
      const [name = '', ...origin] = line.trim().split('  ');
      if (!line.startsWith(' ')) return [[span(line, THEME.accent)]];
      return indent(wrap([span(name), muted(`  ${origin.join('  ')}`)], width - 2), [blank(2)]);
    });
  if (text) controls.screen.panes.showText({ name: 'Loaded', lines: draw });
}

/** The chosen command goes to the input, so that it is seen whole, and can be changed, before it runs. */
async function recallCommand({ screen, composer }: Controls): Promise<void> {
  const commands = screen.view.transcript.commands.toReversed();
  const describe = ({ status, command = '', summary = '' }: TreeNode): Line => [
    statusMark(status),
    span(oneLine(command)),
    muted(`  ${summary}`),
  ];
  if (!commands.length) throw new Error('No command has run in this session yet.');
  const chosen = await pick(screen.dialogs, 'Commands, newest first', commands, describe, 'put in the input');
  if (chosen) composer.restore(`run: ${chosen.command}`);
}

function runPlan(controls: Controls, file: string): Promise<unknown> {
  const { plan, cwd } = controls.screen.view.state;
  const source = file ? { path: resolve(cwd, file), save: true } : plan?.source;
  if (!source) throw new Error('Name the file, as in /run TODO.md.');
  controls.screen.panes.followAll();
  return controls.request({ type: 'run_plan', ...source });
}

async function draftOrSavePlan(controls: Controls, argument: string): Promise<void> {
  const intent = planIntent(argument);
  // Imported here to avoid a cycle: `send.ts` runs these commands.
  if (intent.type === 'new_plan') return (await import('./send.ts')).sendIntent(controls, intent);
  const text = (await controls.request(intent))?.text;
  if (text) controls.screen.take({ kind: 'notice', level: 'info', text });
}

type CommandName = keyof typeof COMMANDS;

const handlersOf = (controls: Controls): SlashTable<CommandName>['handlers'] => ({
  model: (argument) => switchModel(controls, argument),
  'auto-execute': (word) => controls.request(switchIntent('autoExecute', word, controls.mode.autoExecute)),
  confirm: (word) => controls.request(switchIntent('confirm', word, controls.mode.confirm)),
  undo: (step) => previewThenApply(controls, { type: 'undo', toStep: step || undefined, apply: false }, 'Undo this?'),
  redo: () => previewThenApply(controls, { type: 'redo', apply: false }, 'Redo this?'),
  rewind: (argument) => rewindSession(controls, argument),
  new: () => startNew(controls),
  clear: () => startNew(controls),
  resume: (argument) => resume(controls, argument),
  rename: (title) => controls.request({ type: 'rename', title }),
  export: (argument) => exportFromDashboard(controls, argument),
  copy: () => copyReply(controls),
  init: async (wishes) => (await import('./send.ts')).sendIntent(controls, initIntent(wishes)),
  loaded: () => showLoaded(controls),
  diff: (step) => showChanges(controls, step || undefined),
  report: () => controls.screen.panes.toggleReport(),
  compact: () => controls.request({ type: 'compact' }),
  help: () => controls.showHelp(),
  plan: (argument) => draftOrSavePlan(controls, argument),
  run: (argument) => runPlan(controls, argument),
  history: () => recallCommand(controls),
  stats: () => toggleStatistics(controls),
  exit: () => quit(controls),
});

export const slashTableOf = (controls: Controls): SlashTable<CommandName> => ({
  handlers: handlersOf(controls),
  async isCustom(name) {
    const reply = await controls.request({ type: 'find_command', name });
    // The engine refuses when the command's file is broken, and so there is such a command.
    return !reply || reply.text !== undefined;
  },
  expand(prefix) {
    const matching = (Object.keys(COMMANDS) as CommandName[]).filter((name) => name.startsWith(prefix));
    return matching.length === 1 ? matching[0] : undefined;
  },
});
