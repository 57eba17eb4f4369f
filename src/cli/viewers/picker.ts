import type { Settings } from '../../config/settings.ts';
import { DialogScreen, pickSession } from '../../dashboard/session-picker.ts';
import { createRenderLoop, showScreen } from './screen.ts';

export function pickSessionToResume(settings: Settings): Promise<string | undefined> {
  const screen = new DialogScreen(createRenderLoop(settings));
  return showScreen(screen.loop, screen, () => pickSession(screen, process.cwd()));
}
