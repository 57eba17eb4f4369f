import type { Progress } from '../../protocol/nodes.ts';
import { progressIn, testRunAnnouncedBy, type TestRun } from './progress-formats.ts';
import type { Screen } from './screen.ts';

const LONGEST_LINE = 300;
/** Of many new lines, only the newest can say where the work stands. */
const LINES_SEARCHED = 50;

/** Reads a command's own reports of its progress from its screen. */
export class ProgressReader {
  private progress?: Progress;
  /** The number of the first line that was not finished at the last reading. */
  private nextLine = 0;
  private tests?: TestRun & { done: number };

  read({ recent, firstRecent }: Screen): Progress | undefined {
    // Tests that went by unseen can't be counted.
    if (firstRecent > this.nextLine) this.tests = undefined;
    const from = Math.min(recent.length - 1, Math.max(0, this.nextLine - firstRecent));
    const lines = recent.slice(from).map(({ text }) => text.slice(0, LONGEST_LINE).trimEnd());
    this.nextLine = firstRecent + recent.length - 1;

    const counted = this.countTests(lines);
    if (counted) return (this.progress = counted);
    // A bar that is drawn over from below, by moving up, is in a line that was finished long ago.
    const searched = lines.length === 1 && !lines[0] ? recent.slice(-2).map(({ text }) => text) : lines;
    for (const line of searched.slice(-LINES_SEARCHED).reverse()) {
      const found = progressIn(line.slice(0, LONGEST_LINE));
      if (found) return (this.progress = found);
    }
    return this.progress;
  }

  private countTests(lines: string[]): Progress | undefined {
    for (const line of lines.slice(0, -1)) {
      const announced = testRunAnnouncedBy(line);
      if (announced) this.tests = { ...announced, done: 0 };
      else if (this.tests) this.tests.done += this.tests.testsIn(line);
    }
    if (!this.tests) return undefined;
    const { total, done, testsIn } = this.tests;
    const current = Math.min(total, done + testsIn(lines.at(-1) ?? ''));
    if (done >= total) this.tests = undefined;
    return current ? { current, total, unit: 'tests' } : undefined;
  }
}
