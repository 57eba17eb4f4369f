import type { PlanStatus } from './model.ts';

const STATUSES = new Map<string | null, PlanStatus>([
  [' ', 'TODO'],
  ['*', 'IN_PROGRESS'],
  ['~', 'IN_PROGRESS'],
  ['x', 'COMPLETED'],
  ['X', 'COMPLETED'],
  ['✓', 'COMPLETED'],
  ['!', 'FAILED'],
  ['B', 'BLOCKED'],
]);

export function isKnownMarker(checkbox: string | null): boolean {
  return STATUSES.has(checkbox);
}

/** An unknown marker, or none, is an open item. */
export function statusOfMarker(checkbox: string | null): PlanStatus {
  return STATUSES.get(checkbox) ?? 'TODO';
}

/** The marker that says `status`: the one that is there, if it does. */
export function markerFor(status: PlanStatus, checkbox: string | null, tick = 'x'): string | null {
  if (statusOfMarker(checkbox) === status) return checkbox;
  return { TODO: ' ', IN_PROGRESS: '*', COMPLETED: tick, FAILED: '!', BLOCKED: 'B' }[status];
}
