import { writeSummary } from '../journal/summaries.ts';
import { summariseSession } from '../session/summary.ts';
import type { Recorder } from './recorder.ts';

const REFRESH_MS = 500;

/** Keeps the session's entry in the list current: its status at once, its activity a little later. */
export function keepSummary(id: string, recorder: Recorder): void {
  let timer: NodeJS.Timeout | undefined;
  const write = (): void => {
    clearTimeout(timer);
    timer = undefined;
    if (!recorder.fault) writeSummary({ ...summariseSession(recorder.state), id }, recorder.journal?.length ?? 0);
  };
  write();
  recorder.onEvent(({ type }) => {
    if (type === 'turn' || type === 'turn_opened') write();
    else timer ??= setTimeout(write, REFRESH_MS);
  });
  process.on('exit', () => timer && write());
}
