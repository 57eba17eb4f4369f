import { RenderLoop, type Screen } from '../../../widgets/render-loop.ts';
import { Tty } from '../../../widgets/terminal/tty.ts';
import type { Settings } from '../../config/settings.ts';

export function createRenderLoop(settings: Settings): RenderLoop {
  return new RenderLoop(new Tty(settings['ui.mouse']), { colour: !process.env.NO_COLOR, ascii: settings['ui.ascii'] });
}

/** Shows a screen on the terminal until `until` settles. */
export async function showScreen<Value>(loop: RenderLoop, screen: Screen, until: () => Promise<Value>): Promise<Value> {
  try {
    await loop.open(screen);
    return await until();
  } finally {
    await loop.close();
  }
}
