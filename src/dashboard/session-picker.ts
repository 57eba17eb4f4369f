import type { Scene } from '../../widgets/display.ts';
import { LinesPanel } from '../../widgets/element.ts';
import type { RenderLoop, Screen } from '../../widgets/render-loop.ts';
import type { Key } from '../../widgets/terminal/keyboard.ts';
import { fit, muted, span, type Line } from '../../widgets/text/line.ts';
import { isInFolder, otherSessions } from '../journal/catalogue.ts';
import { shortFolder } from '../plain/session-table.ts';
import type { SessionSummary } from '../session/summary.ts';
import { UsageError } from '../text/errors.ts';
import { formatAge } from '../text/format.ts';
import { footer } from './bars.ts';
import { Dialogs, pick } from './input/dialogs.ts';
import { statusMark } from './marks.ts';

const FOLDER_WIDTH = 18;
/** What the marks, the age, the id and the folder take. */
const BESIDE_TITLE = 24 + FOLDER_WIDTH;

/** Gives an id, or undefined if the user goes back. `current` is left out. */
export async function pickSession(
  { dialogs, loop }: { dialogs: Dialogs; loop: RenderLoop },
  cwd: string,
  current = '',
): Promise<string | undefined> {
  const sessions = await otherSessions(current, cwd);
  if (!sessions.length) throw new UsageError('There is no earlier session to carry on.');
  const isHere = isInFolder(cwd);
  const describe = (session: SessionSummary): Line => [
    statusMark(session.status),
    ...fit([span(session.title)], Math.max(20, loop.terminal.columns - BESIDE_TITLE)),
    muted(`  ${formatAge(Date.now() - session.updatedAt).padStart(3)} ago  ${session.id.slice(0, 4)}  `),
    muted(isHere(session) ? 'here' : shortFolder(session.cwd, FOLDER_WIDTH)),
  ];
  const picked = pick(dialogs, 'Carry on which session?', sessions, describe, 'resume');
  loop.drawNow();
  return (await picked)?.id;
}

/** A screen that holds nothing but a dialog, for a bare `wilk --resume`. */
export class DialogScreen implements Screen {
  readonly dialogs = new Dialogs();
  private readonly root: LinesPanel;

  constructor(readonly loop: RenderLoop) {
    this.root = new LinesPanel(loop.blessedScreen);
  }

  key(key: Key): void {
    if (key.name === 'ctrl+c' || key.name === 'ctrl+d') this.dialogs.close();
    else this.dialogs.key(key);
  }

  tickMs(): undefined {
    return undefined;
  }

  scene(columns: number, rows: number): Scene {
    const { lines = [], cursor } = this.dialogs.view(columns - 2, rows - 2) ?? {};
    this.root.setLines({ lines: [...lines, [], footer(this.dialogs.hints, columns - 2)], cursor });
    return { root: this.root, windowTitle: 'wilk' };
  }
}
