import type { Cell } from './offscreen.ts';

/** Rows that span the screen, and so can be scrolled by the terminal itself. */
export interface Band {
  top: number;
  height: number;
}

/** What a scroll itself costs. */
const SCROLL_BYTES = 24;

function fingerprint(row: readonly Cell[]): number {
  let hash = 0;
  for (const cell of row) hash = (Math.imul(hash, 31) + cell[0] + (cell[1].charCodeAt(0) || 0)) | 0;
  return hash;
}

const ink = (row: readonly Cell[]): number => row.reduce((count, cell) => count + Number(cell[1] !== ' '), 0);

/**
 * By how many rows a band's content has moved up (or, below zero, down). 0 if scrolling would save nothing.
 * blessed redraws a scrolled pane cell by cell, for about 3 kB a frame.
 */
export function scrollDistance(shown: readonly Cell[][], wanted: readonly Cell[][], { top, height }: Band): number {
  const before = shown.slice(top, top + height).map(fingerprint);
  const rows = wanted.slice(top, top + height);
  const after = rows.map(fingerprint);
  if (after.every((hash, y) => hash === before[y])) return 0;
  const weights = rows.map(ink);
  const kept = (distance: number): number =>
    after.reduce((sum, hash, y) => sum + (hash === before[y + distance] ? (weights[y] ?? 0) : 0), 0);
  let best = { distance: 0, kept: kept(0) + SCROLL_BYTES };
  for (let distance = 1 - height; distance < height; distance++) {
    if (kept(distance) > best.kept) best = { distance, kept: kept(distance) };
  }
  return best.distance;
}
