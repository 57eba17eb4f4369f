import { span, type Span } from '../../widgets/text/line.ts';
import { THEME, bold, type Style } from '../../widgets/text/style.ts';
import type { TurnStatus } from '../protocol/events.ts';
import type { NodeStatus } from '../protocol/nodes.ts';
import { MARKS } from '../session/wording.ts';

export const STATUS_STYLES: Record<NodeStatus | TurnStatus, Style> = {
  pending: THEME.muted,
  waiting: bold(THEME.attention),
  running: THEME.active,
  completed: THEME.good,
  failed: THEME.bad,
  skipped: THEME.muted,
  stopped: THEME.secondary,
  interrupted: THEME.secondary,
  unknown: THEME.attention,
};

/** With the space that follows it. */
export function statusMark(status: NodeStatus | TurnStatus): Span {
  return span(`${MARKS[status]} `, STATUS_STYLES[status]);
}

/** A summary has its status's colour, unless that is running or completed. */
export function outcomeStyle(status: NodeStatus): Style {
  return status === 'completed' || status === 'running' ? THEME.muted : STATUS_STYLES[status];
}
