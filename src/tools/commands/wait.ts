import { setTimeout as sleep } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';

const POLL_MS = 25;
/** The model wrote the pattern, and one that backtracks would stop the engine. */
const MATCH_MS = 1000;

/** What can be waited for. */
export interface Watched {
  hasEnded(): boolean;
  /** Grows with its output. */
  written(): number;
  /** What `until` is looked for in. */
  text(): string;
}

export interface WaitOptions {
  timeoutMs: number;
  until?: string;
  /** Also ends the wait once there has been output, and then none for this long. */
  quietMs?: number;
  signal: AbortSignal;
}

export type WaitResult = 'ended' | 'matched' | 'quiet' | 'timeout';

function patternOf(until: string): RegExp | undefined {
  try {
    return new RegExp(until.replace(/^\(\?i\)/, ''), until.startsWith('(?i)') ? 'im' : 'm');
  } catch {
    return undefined;
  }
}

/** As plain text or as a regular expression, since a prompt such as `$ ` or `In [2]:` is meant as the first. */
function holds(text: string, until: string): boolean {
  if (text.includes(until)) return true;
  const pattern = patternOf(until);
  try {
    return (
      pattern !== undefined && runInNewContext('pattern.test(text)', { pattern, text }, { timeout: MATCH_MS }) === true
    );
  } catch {
    throw new Error('The pattern in until takes too long to match. Give a simpler one.');
  }
}

export async function waitFor(
  watched: Watched,
  { timeoutMs, until, quietMs, signal }: WaitOptions,
): Promise<WaitResult> {
  const deadline = performance.now() + timeoutMs;
  let [written, writtenAt] = [watched.written(), Infinity];
  for (let isNew = true; ; isNew = watched.written() !== written) {
    const now = performance.now();
    if (watched.written() !== written) [written, writtenAt] = [watched.written(), now];
    if (watched.hasEnded()) return 'ended';
    if (until && isNew && holds(watched.text(), until)) return 'matched';
    if (quietMs && now - writtenAt >= quietMs) return 'quiet';
    if (now >= deadline) return 'timeout';
    await sleep(POLL_MS, undefined, { signal });
  }
}
