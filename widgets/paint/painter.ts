import { PLAIN } from '../text/style.ts';
import { hasCertainWidth } from '../text/width.ts';
import type { Cell, CellRow } from './offscreen.ts';
import { Pen, type PaintOptions } from './pen.ts';

/** Rows that span the screen, and so can be scrolled by the terminal itself. */
export interface ScrollRegion {
  top: number;
  height: number;
}

/** What a scroll itself costs. */
const SCROLL_BYTES = 24;

/** Moving a row changes two: where it was, and where it is. */
const MIN_CHANGED_ROWS = 2;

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
 * By how many rows a region's content has moved up (or, below zero, down). 0 if scrolling would save nothing.
 * blessed redraws a scrolled pane cell by cell, for about 3 kB a frame.
 */
function scrollDistance(shown: readonly Cell[][], wanted: readonly CellRow[], { top, height }: ScrollRegion): number {
  const rows = wanted.slice(top, top + height);
  if (rows.filter(({ dirty }) => dirty).length < MIN_CHANGED_ROWS) return 0;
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

export interface Point {
  x: number;
  y: number;
}

// Fewer blanks take fewer bytes as spaces than as a sequence that erases them.
const MIN_ERASE = 8;

// Shown cells are replaced, never mutated, so all blank ones can share this one.
const BLANK: Cell = [PLAIN, ' '];

const blankRow = (width: number): Cell[] => Array<Cell>(width).fill(BLANK);
const isBlank = (cell?: Cell): boolean => cell?.[1] === ' ' && cell[0] === PLAIN;
const differ = (a?: Cell, b?: Cell): boolean => a?.[0] !== b?.[0] || a?.[1] !== b?.[1];

/** Takes the place of blessed's draw step: the fewest bytes that turn what is shown into what is wanted. */
export class Painter {
  private shown: Cell[][] = [];
  private cursor?: Point;
  private readonly pen: Pen;

  constructor(options: PaintOptions) {
    this.pen = new Pen(options);
  }

  invalidate(): void {
    this.shown = [];
  }

  /** Empty if nothing has changed. */
  paint(wanted: readonly CellRow[], regions: readonly ScrollRegion[], cursor?: Point): string {
    const { pen } = this;
    const width = wanted[0]?.length ?? 0;
    if (this.shown.length !== wanted.length || this.shown[0]?.length !== width) {
      this.shown = wanted.map(() => blankRow(width));
      for (const row of wanted) row.dirty = true;
      this.cursor = undefined;
      pen.use(PLAIN);
      pen.send('\x1b[0m\x1b[?25l\x1b[2J');
    } else {
      for (const region of regions) this.scroll(wanted, region);
    }
    wanted.forEach((row, y) => {
      if (row.dirty) this.paintRow(row, this.shown[y] ?? [], y);
      row.dirty = false;
    });
    if (cursor) pen.moveTo(cursor.x, cursor.y);
    const visibility = Boolean(cursor) === Boolean(this.cursor) ? '' : `\x1b[?25${cursor ? 'h' : 'l'}`;
    this.cursor = cursor;
    const bytes = pen.take() + visibility;
    // Synchronised output shows a frame all at once. An echoed key needs none.
    return bytes.length > 64 ? `\x1b[?2026h${bytes}\x1b[?2026l` : bytes;
  }

  private scroll(wanted: readonly CellRow[], region: ScrollRegion): void {
    const distance = scrollDistance(this.shown, wanted, region);
    if (!distance) return;
    const { top, height } = region;
    for (const row of wanted.slice(top, top + height)) row.dirty = true;
    const count = Math.abs(distance);
    const [edge, step] = distance > 0 ? [top + height, '\n'] : [top + 1, '\x1bM'];
    this.pen.use(PLAIN);
    this.pen.send(`\x1b[${top + 1};${top + height}r\x1b[${edge}H${step.repeat(count)}\x1b[r`);
    const gone = this.shown.splice(distance > 0 ? top : top + height - count, count);
    this.shown.splice(distance > 0 ? top + height - count : top, 0, ...gone.map(({ length }) => blankRow(length)));
  }

  private paintRow(row: readonly Cell[], shown: Cell[], y: number): void {
    const { pen } = this;
    let lastPut = -Infinity;
    // The terminal may give an emoji more cells than Wilk does, so nothing after one can be taken as shown.
    let isUnsure = false;
    for (let x = 0; x < row.length; x++) {
      const cell = row[x] ?? BLANK;
      const old = shown[x] ?? BLANK;
      const isSame = !isUnsure && cell[0] === old[0] && cell[1] === old[1];
      // One unchanged cell between two changed ones is cheaper to send again than to jump over.
      if (isSame && !(x === lastPut + 1 && cell[0] === row[lastPut]?.[0] && differ(row[x + 1], shown[x + 1]))) continue;
      isUnsure ||= !hasCertainWidth(old[1]);
      pen.moveTo(x, y);
      let blanks = 0;
      while (isBlank(row[x + blanks])) blanks++;
      if (blanks >= MIN_ERASE) {
        pen.erase(blanks);
        shown.fill(BLANK, x, x + blanks);
        x += blanks - 1;
        continue;
      }
      const first = x;
      shown[x] = [cell[0], cell[1]];
      while (row[x + 1]?.[1] === '') shown[++x] = [cell[0], ''];
      isUnsure = this.put(cell, x - first + 1) || isUnsure;
      lastPut = x;
    }
  }

  /** True if the terminal may disagree about where that leaves the cursor. */
  private put([style, text]: Cell, width: number): boolean {
    const isUnsure = !hasCertainWidth(text);
    if (isUnsure) this.pen.erase(width);
    this.pen.put(text, style, width);
    if (isUnsure) this.pen.send('');
    return isUnsure;
  }
}
