import { appendFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { projectStateFile } from '../config/project-state.ts';
import { replaceFile } from '../files/replace.ts';
import { parseJson } from '../text/json.ts';

const MOST_ENTRIES = 500;
/** A longer message is a paste, which nobody recalls. */
const LONGEST_ENTRY = 10_000;
const MOST_BYTES = 500_000;

const lineOf = (entry: string): string => `${JSON.stringify(entry)}\n`;

/** What the user has typed in a project, in any session. It is only a convenience, so a fault in it is passed over. */
export class ProjectHistory {
  private readonly file: string;

  constructor(
    project: string,
    private readonly mask: (text: string) => string,
  ) {
    this.file = projectStateFile('history', project, 'jsonl');
  }

  /** Oldest first. */
  read(): string[] {
    try {
      const entries = readFileSync(this.file, 'utf8').split('\n').map(parseJson);
      return entries.filter((entry) => typeof entry === 'string').slice(-MOST_ENTRIES);
    } catch {
      return [];
    }
  }

  /** By appending, so that two sessions don't lose each other's lines. */
  add(text: string): void {
    if (text.length > LONGEST_ENTRY) return;
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      appendFileSync(this.file, lineOf(this.mask(text)), { mode: 0o600 });
      if (statSync(this.file).size > MOST_BYTES) this.dropOldest();
    } catch {
      // The message is sent all the same.
    }
  }

  private dropOldest(): void {
    const lines = this.read().map(lineOf);
    let left = MOST_BYTES / 2;
    const dropped = lines.findLastIndex((line) => (left -= Buffer.byteLength(line)) < 0);
    replaceFile(this.file, lines.slice(dropped + 1).join(''));
  }
}
