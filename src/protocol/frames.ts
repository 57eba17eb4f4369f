import type { Event } from './events.ts';
import type { Intent, IntentReply } from './intents.ts';
import type { Live } from './live.ts';

/** From an engine to a viewer, a line of JSON each. `hello` keeps its shape in every version. */
export type Frame =
  /** The journal's first `journalBytes` are the past. Every later event comes down the connection. */
  | { kind: 'hello'; version: string; journalBytes: number }
  | { kind: 'event'; event: Event }
  | { kind: 'live'; update: Live }
  /** The whole live state, in place of whatever the viewer had. */
  | { kind: 'live_state'; updates: Live[] }
  | { kind: 'reply'; id: number; reply: IntentReply }
  /** The engine can't go on, and can't journal why. */
  | { kind: 'fatal'; text: string };

export interface Request {
  id: number;
  intent: Intent;
}

export function encodeLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}

/** Gives a function that takes text in pieces of any size, and calls `onLine` with each whole line. */
export function lineSplitter(onLine: (line: string) => void): (chunk: string) => void {
  let rest = '';
  return (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  };
}
