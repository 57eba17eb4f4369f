import * as z from 'zod';
import type { Frame } from '../protocol/frames.ts';
import type { Update } from './link.ts';

/** A relay's first line, in every version. Whatever comes before it is a login script's output. */
export const relayHello = z.union([
  z.object({ kind: z.literal('wilk-relay'), version: z.string(), id: z.string() }),
  z.object({ kind: z.literal('wilk-relay'), refusal: z.string(), usage: z.boolean() }),
]);
export type RelayHello = z.infer<typeof relayHello>;

/** The lines after it. The other way go requests, and an empty line as a sign of life. */
export type RelayLine = Update | Extract<Frame, { kind: 'reply' }>;

export const HEARTBEAT_MS = 15_000;
