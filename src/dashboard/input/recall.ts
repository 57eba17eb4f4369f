import type { TextBuffer } from '../../../widgets/editor/buffer.ts';
import type { ProjectHistory } from '../../client/message-history.ts';

/** What the user has sent in this session, from any terminal, and before that in this project. */
export class Recall {
  /** Absent over ssh. */
  project?: Pick<ProjectHistory, 'read' | 'add'>;
  private readonly own: string[] = [];
  /** Newest first, as of when the user began to go back. */
  private recalled: string[] = [];
  /** How many entries back the buffer is. */
  private depth = 0;
  private draft = '';

  /** Remembers a line for this session only. */
  add(text: string): void {
    if (text.trim()) this.own.push(text);
  }

  /** Remembers a line for later sessions too. */
  keep(text: string): void {
    this.add(text);
    this.project?.add(text);
  }

  reset(): void {
    this.depth = 0;
  }

  /** Going forward past the newest brings back the draft. */
  recall(buffer: TextBuffer, direction: 1 | -1): void {
    if (this.depth === 0) {
      this.draft = buffer.text;
      this.recalled = [...new Set([...(this.project?.read() ?? []), ...this.own].reverse())];
    }
    const depth = this.depth - direction;
    if (depth < 0 || depth > this.recalled.length) return;
    this.depth = depth;
    buffer.set(this.recalled[depth - 1] ?? this.draft);
  }
}
