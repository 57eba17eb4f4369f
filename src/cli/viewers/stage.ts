import { Stage, type Performer } from '../../../widgets/stage.ts';
import { Tty } from '../../../widgets/terminal/tty.ts';
import type { Settings } from '../../config/settings.ts';

export function stageFor(settings: Settings): Stage {
  return new Stage(new Tty(settings['ui.mouse']), { colour: !process.env.NO_COLOR, ascii: settings['ui.ascii'] });
}

/** Gives the terminal to a performer until `until` settles. */
export async function perform<Value>(stage: Stage, performer: Performer, until: () => Promise<Value>): Promise<Value> {
  try {
    await stage.open(performer);
    return await until();
  } finally {
    await stage.close();
  }
}
