import { LoggedView } from '../client/view.ts';
import { Recorder } from '../engine/recorder.ts';
import { recover } from '../engine/recovery.ts';
import { findSession } from '../journal/catalogue.ts';
import { journalFile } from '../journal/folders.ts';
import { enginePid } from '../journal/lock.ts';
import { JournalReader } from '../journal/reader.ts';
import type { Event } from '../protocol/events.ts';

/** A session's events. If its engine was killed, they end as recovery would end them, though nothing is written. */
export async function loadEvents(name: string): Promise<Event[]> {
  const { id } = findSession(name, process.cwd());
  const hasEngine = (await enginePid(id)) !== undefined;
  const events: Event[] = [];
  const reader = new JournalReader(journalFile(id));
  reader.read((event) => events.push(event));
  const damage = reader.damageReport();
  if (damage) process.stderr.write(`${damage}\n`);
  if (hasEngine) return events;

  const recorder = new Recorder();
  for (const event of events) recorder.fold(event);
  recorder.onEvent((event) => events.push(event));
  recover(recorder);
  return events;
}

export function viewOf(events: readonly Event[]): LoggedView {
  const view = new LoggedView();
  for (const event of events) view.take({ kind: 'event', event });
  return view;
}

export async function loadView(name: string): Promise<LoggedView> {
  return viewOf(await loadEvents(name));
}
