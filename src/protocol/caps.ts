import { formatCost, formatSpan } from '../text/format.ts';
import type { Invocation } from './intents.ts';

type Caps = Pick<Invocation, 'maxCost' | 'maxTime' | 'unattended'>;

const UNATTENDED_MS = 12 * 3_600_000;

export function timeCapOf({ maxTime, unattended }: Caps): number | undefined {
  return maxTime ?? (unattended ? UNATTENDED_MS : undefined);
}

/** Such as `up to 12h and $5.00`, or `up to 12h, no cap on cost`. */
export function describeCaps(caps: Caps): string {
  const time = timeCapOf(caps);
  if (caps.maxCost === undefined) return time ? `up to ${formatSpan(time)}, no cap on cost` : 'no caps';
  return `up to ${time ? `${formatSpan(time)} and ` : ''}${formatCost(caps.maxCost)}`;
}
