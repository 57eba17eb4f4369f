import type { Readable, Writable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { encodeLine, lineSplitter } from '../protocol/frames.ts';
import { formatBytes } from '../text/format.ts';
import { isObject, parseJson } from '../text/json.ts';

const LONGEST_MESSAGE = 32_000_000;

export class MessageTooLong extends Error {
  constructor() {
    super(`sent a message of over ${formatBytes(LONGEST_MESSAGE)}`);
  }
}

interface Listener {
  onMessage(message: AnyMessage): void;
  onNoise(line: string): void;
}

async function* messagesIn(input: Readable, listener: Listener): AsyncGenerator<AnyMessage, undefined> {
  const lines: string[] = [];
  const split = lineSplitter((line) => lines.push(line));
  let unfinished = 0;
  for await (const chunk of input.setEncoding('utf8') as AsyncIterable<string>) {
    unfinished = chunk.includes('\n') ? 0 : unfinished + chunk.length;
    if (unfinished > LONGEST_MESSAGE) throw new MessageTooLong();
    split(chunk);
    for (const line of lines.splice(0)) {
      const message = line.includes('"jsonrpc"') ? parseJson(line) : undefined;
      if (isObject(message)) {
        listener.onMessage(message as AnyMessage);
        yield message as AnyMessage;
      } else if (line.trim()) listener.onNoise(line);
    }
  }
}

/**
 * An agent's standard streams, for the SDK. Its own `ndJsonStream` would answer each line of noise with an error, and
 * read a flood into memory as fast as it comes.
 */
export function messageStream(input: Readable, output: Writable, listener: Listener): Stream {
  const messages = messagesIn(input, listener);
  return {
    readable: new ReadableStream({
      async pull(controller) {
        const { done, value } = await messages.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    }),
    writable: new WritableStream({ write: (message) => void output.write(encodeLine(message)) }),
  };
}
