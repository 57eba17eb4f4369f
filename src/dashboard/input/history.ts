import type { TextBuffer } from '../../../widgets/editor/buffer.ts';

/** What the user has sent in this session, from any terminal. */
export class History {
  private readonly entries: string[] = [];
  /** How many entries back the buffer is. */
  private depth = 0;
  private draft = '';

  add(text: string): void {
    if (text.trim() && !this.entries.slice(-3).includes(text)) this.entries.push(text);
  }

  reset(): void {
    this.depth = 0;
  }

  /** Going forward past the newest brings back the draft. */
  recall(buffer: TextBuffer, direction: 1 | -1): void {
    const depth = this.depth - direction;
    if (depth < 0 || depth > this.entries.length) return;
    if (this.depth === 0) this.draft = buffer.text;
    this.depth = depth;
    buffer.set(depth ? (this.entries.at(-depth) ?? '') : this.draft);
  }
}
