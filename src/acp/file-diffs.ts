import { existsSync } from 'node:fs';
import { describeFile } from '../tools/files/permission.ts';
import { diffOf } from '../workspace/diff.ts';
import type { Location } from '../workspace/location.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { diffsOf, pathsOf, type CallReport } from './report.ts';

export interface FileDiff {
  file: Location;
  /** Undefined if the agent gave none. */
  text?: string;
  added: number;
  removed: number;
}

const ended = (text: string): string => (!text || text.endsWith('\n') ? text : `${text}\n`);

/** What a call says that it does to each file, in the form of Wilk's own diffs. Agents send whole files or fragments. */
export function fileDiffsOf(report: CallReport, workspace: Workspace): FileDiff[] {
  const files = new Map(pathsOf(report).map((path) => [workspace.locate(path).real, workspace.locate(path)]));
  return [...files.values()].map((file) => {
    const given = diffsOf(report).filter(({ path }) => workspace.locate(path).real === file.real);
    // The diff is journalled, and a secret's other lines have no business there.
    const diffs = given.map(({ oldText, newText }) =>
      diffOf(ended(oldText ?? ''), ended(newText), file.isSecret ? 0 : undefined),
    );
    const isWhole = given.some(({ oldText }) => !oldText);
    const remark = isWhole ? (existsSync(file.real) ? ' (the whole file)' : ' (new file)') : '';
    const count = (side: 'added' | 'removed'): number => diffs.reduce((sum, diff) => sum + diff[side], 0);
    const lines = [describeFile(file) + remark, ...diffs.flatMap((diff) => diff.lines)];
    return {
      file,
      text: diffs.length ? lines.join('\n') : undefined,
      added: count('added'),
      removed: count('removed'),
    };
  });
}
