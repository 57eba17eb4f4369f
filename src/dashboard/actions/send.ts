import type { Intent } from '../../protocol/intents.ts';
import { parseSlash, unknownSlash } from '../../session/slash.ts';
import { isExit, messageIntent } from '../../session/typed.ts';
import { messageOf } from '../../text/errors.ts';
import type { Controls } from '../controls.ts';
import { quit } from './ending.ts';
import { chooseModel } from './setup.ts';
import { RUN_COMMAND } from './slash-commands.ts';

/** Sets up a model first, if a prompt needs one. A message that isn't taken goes back to the input. */
export async function sendIntent(controls: Controls, intent: Intent): Promise<void> {
  const { mode, screen, composer } = controls;
  const needsModel = intent.type === 'prompt' && !(mode.connected && mode.model) && !screen.view.state.isWorking;
  screen.panes.toPresent();
  const isTaken = (!needsModel || (await chooseModel(controls, false))) && (await controls.request(intent));
  if (isTaken) return;
  if (intent.type === 'prompt') composer.restore(intent.text);
  if (intent.type === 'run_command') composer.restore(`run: ${intent.command}`);
}

/** Acts on a line from the input. */
export async function sendLine(controls: Controls, line: string): Promise<void> {
  const slash = parseSlash(line);
  try {
    if (isExit(line)) await quit(controls);
    else if (!slash) await sendIntent(controls, messageIntent(line));
    else if (!Object.hasOwn(RUN_COMMAND, slash.name)) throw unknownSlash(slash.name, Object.keys(RUN_COMMAND));
    else await RUN_COMMAND[slash.name as keyof typeof RUN_COMMAND](controls, slash.argument);
  } catch (error) {
    controls.screen.flash = messageOf(error);
  }
  controls.screen.stage.drawNow();
}
