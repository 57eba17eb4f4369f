import { writeSummary } from '../journal/catalogue.ts';
import { summarise } from '../session/summary.ts';
import type { Session } from '../tools/context.ts';

const REFRESH_MS = 500;

/** Keeps the session's entry in the list current: its status at once, its activity a little later. */
export function keepSummary(session: Session): void {
  let timer: NodeJS.Timeout | undefined;
  const write = (): void => {
    clearTimeout(timer);
    timer = undefined;
    writeSummary(summarise(session.state));
  };
  write();
  session.onEvent(({ type }) => {
    if (type === 'turn' || type === 'turn_opened') write();
    else timer ??= setTimeout(write, REFRESH_MS);
  });
}
