import type { Cell, CellRow } from './offscreen.ts';

/** Rows that span the screen, and so can be scrolled by the terminal itself. */
export interface Band {
  top: number;
  height: number;
}

/** What a scroll itself costs. */
const SCROLL_BYTES = 24;

/** Moving a row changes two: where it was, and where it is. */
const FEWEST_CHANGED = 2;

/** `ink` is how many cells are not blank, and so about what painting the row would cost. */
function fingerprint(row: readonly Cell[]): { hash: number; ink: number } {
  let hash = 0;
  let ink = 0;
  for (let x = 0; x < row.length; x++) {
    const cell = row[x] as Cell;
    hash = (Math.imul(hash, 31) + cell[0] + (cell[1].charCodeAt(0) || 0)) | 0;
    if (cell[1] !== ' ') ink++;
  }
  return { hash, ink };
}

/**
 * By how many rows a band's content has moved up (or, below zero, down). 0 if scrolling would save nothing.
 * blessed redraws a scrolled pane cell by cell, for about 3 kB a frame.
 */
export function scrollDistance(shown: readonly Cell[][], wanted: readonly CellRow[], { top, height }: Band): number {
  const rows = wanted.slice(top, top + height);
  if (rows.filter(({ dirty }) => dirty).length < FEWEST_CHANGED) return 0;
  const before = shown.slice(top, top + height).map(fingerprint);
  const after = rows.map(fingerprint);
  const keptBy = (distance: number): number =>
    after.reduce((sum, { hash, ink }, y) => sum + (hash === before[y + distance]?.hash ? ink : 0), 0);
  let best = { distance: 0, kept: keptBy(0) + SCROLL_BYTES };
  for (let distance = 1 - height; distance < height; distance++) {
    const kept = keptBy(distance);
    if (kept > best.kept) best = { distance, kept };
  }
  return best.distance;
}
