import type { Readable } from 'node:stream';
import * as z from 'zod';
import { lineSplitter, type Frame } from '../protocol/frames.ts';
import { answerRequest } from '../protocol/requests.ts';
import type { Link, Update } from './link.ts';

/** A relay's first line, in every version. Whatever comes before it is a login script's output. */
export const relayHello = z.union([
  z.object({ kind: z.literal('wilk-relay'), version: z.string(), id: z.string() }),
  z.object({ kind: z.literal('wilk-relay'), refusal: z.string(), usage: z.boolean() }),
]);
export type RelayHello = z.infer<typeof relayHello>;

/** The lines after it. The viewer sends requests, and empty lines as a heartbeat. */
export type RelayLine = Update | Extract<Frame, { kind: 'reply' }>;

export const HEARTBEAT_MS = 15_000;

const MISSED_HEARTBEATS = 4;

/**
 * Passes requests to a link until their stream ends or falls silent. Over a dead network no end comes, and a relay
 * that stayed would count as somebody watching.
 */
export function serveLink(
  link: Pick<Link, 'send'>,
  requests: Readable,
  print: (line: RelayLine) => void,
): Promise<void> {
  let missed = 0;
  const split = lineSplitter((line) => {
    missed = 0;
    void answerRequest(line, (intent) => link.send(intent))?.then(print);
  });
  return new Promise((resolve) => {
    setInterval(() => ++missed > MISSED_HEARTBEATS && resolve(), HEARTBEAT_MS).unref();
    requests.setEncoding('utf8').on('data', split).on('end', resolve);
  });
}
