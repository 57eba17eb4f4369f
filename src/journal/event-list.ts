// Apart from the journal's reader, whose schemas the dashboard's first frame must not wait for.
import type { Event } from '../protocol/events.ts';

/** Events by position. An array will do. */
export interface EventList {
  readonly length: number;
  at(index: number): Event | undefined;
}

export function* entriesOf(events: EventList): Generator<[index: number, event: Event]> {
  for (let index = 0, event; (event = events.at(index)); index++) yield [index, event];
}
