import type { Intent } from '../../protocol/intents.ts';
import { runSlashCommand } from '../../session/slash.ts';
import { isExit, messageIntent, parseBang } from '../../session/typed.ts';
import { messageOf } from '../../text/errors.ts';
import type { Controls } from '../controls.ts';
import { quit } from './ending.ts';
import { replyTo } from './morning.ts';
import { requireLocal } from './sessions.ts';
import { chooseModel } from './setup.ts';
import { slashTableOf } from './slash-commands.ts';

/** Puts a message that was not sent back in the input. */
export function restoreDraft({ composer }: Controls, intent: Intent): void {
  if (intent.type === 'prompt') composer.restore(intent.text);
  if (intent.type === 'new_plan') composer.restore(`/plan ${intent.goal}`.trimEnd());
  if (intent.type === 'run_command') composer.restore(`run: ${intent.command}`);
}

/** Sets up a model first, if a prompt needs one. */
export async function sendIntent(controls: Controls, intent: Intent): Promise<void> {
  const { mode, screen } = controls;
  const reviewed = screen.panes.stepInReview;
  if (intent.type === 'prompt' && reviewed) return replyTo(controls, reviewed, intent.text);
  const isForModel = !mode.agent && (intent.type === 'prompt' || intent.type === 'new_plan');
  const needsModel = isForModel && !(mode.connected && mode.model) && !screen.view.state.isWorking;
  const step = intent.type === 'prompt' ? screen.panes.selectedStep : undefined;
  if (step === undefined) screen.panes.followAll();
  const isTaken =
    (!needsModel || (await chooseModel(controls, false))) &&
    (await controls.request({ ...intent, ...(step && { step }) }));
  if (!isTaken) restoreDraft(controls, intent);
}

async function handOverTerminal(controls: Controls, command: string): Promise<void> {
  requireLocal(controls, 'use a terminal');
  const { runOnTerminal } = await import('../../client/hand-over.ts');
  const { screen, cwd } = controls;
  let text = '';
  await screen.loop.terminal.lend(async () => (text = await runOnTerminal(command, cwd)));
  screen.take({ kind: 'notice', level: 'info', text });
}

async function actOn(controls: Controls, line: string): Promise<void> {
  if (isExit(line)) return quit(controls);
  const bang = parseBang(line);
  if (bang?.takesTerminal) return handOverTerminal(controls, bang.command);
  if (bang) return sendIntent(controls, { type: 'run_command', command: bang.command });
  if (!(await runSlashCommand(slashTableOf(controls), line))) await sendIntent(controls, messageIntent(line));
}

/** Acts on a line from the input. */
export async function sendLine(controls: Controls, line: string): Promise<void> {
  try {
    await actOn(controls, line);
  } catch (error) {
    controls.screen.flash = messageOf(error);
    controls.composer.restore(line);
  }
  controls.screen.loop.drawNow();
}
