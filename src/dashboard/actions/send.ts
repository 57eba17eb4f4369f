import type { Intent } from '../../protocol/intents.ts';
import { parseSlash, unknownSlash } from '../../session/slash.ts';
import { isExit, messageIntent } from '../../session/typed.ts';
import { messageOf } from '../../text/errors.ts';
import type { Controls } from '../controls.ts';
import { quit } from './ending.ts';
import { chooseModel } from './setup.ts';
import { RUN_COMMAND } from './slash-commands.ts';

/** Puts a message that was not sent back in the input. */
export function restoreDraft({ composer }: Controls, intent: Intent): void {
  if (intent.type === 'prompt') composer.restore(intent.text);
  if (intent.type === 'new_plan') composer.restore(`/plan ${intent.goal}`.trimEnd());
  if (intent.type === 'run_command') composer.restore(`run: ${intent.command}`);
}

/** Sets up a model first, if a prompt needs one. */
export async function sendIntent(controls: Controls, intent: Intent): Promise<void> {
  const { mode, screen } = controls;
  const isForModel = intent.type === 'prompt' || intent.type === 'new_plan';
  const needsModel = isForModel && !(mode.connected && mode.model) && !screen.view.state.isWorking;
  screen.panes.followAll();
  const isTaken = (!needsModel || (await chooseModel(controls, false))) && (await controls.request(intent));
  if (!isTaken) restoreDraft(controls, intent);
}

/** Accepts any unambiguous prefix. */
function commandNamed(typed: string): keyof typeof RUN_COMMAND {
  const names = Object.keys(RUN_COMMAND) as (keyof typeof RUN_COMMAND)[];
  const [name, ...others] = names.filter((each) => each.startsWith(typed));
  if (!name || others.length) throw unknownSlash(typed, names);
  return name;
}

/** Wilk's own names come first, but not their prefixes. */
async function isCustomCommand(controls: Controls, name: string): Promise<boolean> {
  if (Object.hasOwn(RUN_COMMAND, name)) return false;
  const found = await controls.request({ type: 'find_command', name });
  // A refusal names a broken file, and so will that of the message.
  return !found || found.text !== undefined;
}

/** Acts on a line from the input. */
export async function sendLine(controls: Controls, line: string): Promise<void> {
  const slash = parseSlash(line);
  try {
    if (isExit(line)) await quit(controls);
    else if (!slash || (await isCustomCommand(controls, slash.name))) await sendIntent(controls, messageIntent(line));
    else await RUN_COMMAND[commandNamed(slash.name)](controls, slash.argument);
  } catch (error) {
    controls.screen.flash = messageOf(error);
    controls.composer.restore(line);
  }
  controls.screen.loop.drawNow();
}
