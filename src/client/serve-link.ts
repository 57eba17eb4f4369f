import type { Readable } from 'node:stream';
import { lineSplitter } from '../protocol/frames.ts';
import { answerRequest } from '../protocol/requests.ts';
import type { Link } from './link.ts';
import { HEARTBEAT_MS, type RelayLine } from './relay-lines.ts';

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
