import type { Line } from '../../../widgets/text/line.ts';

const KEPT = 200;

/** Remembers the lines of what was drawn lately, so that a frame redraws little and a long session holds no more. */
export class Recent<Key> {
  private readonly drawn = new Map<Key, { inputs: unknown[]; lines: Line[] }>();

  linesFor(key: Key, inputs: unknown[], draw: () => Line[]): Line[] {
    const known = this.drawn.get(key);
    if (known?.inputs.every((input, index) => input === inputs[index])) return known.lines;
    if (this.drawn.size >= KEPT) this.drawn.delete(this.drawn.keys().next().value as Key);
    const lines = draw();
    this.drawn.set(key, { inputs, lines });
    return lines;
  }
}
