import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { until } from './until.ts';

export type Files = Record<string, string | Buffer>;

/** An empty folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'wilk-test-')));
  // A process that is just ending may still add a file, and Node's own retries don't look again.
  const remove = () =>
    fs.promises.rm(folder, { recursive: true, force: true }).then(
      () => true,
      () => false,
    );
  onTestFinished(() => until(remove, `${folder} could not be removed`));
  return folder;
}

/** Makes `cwd` with `files` in it, and gives the means to look at them and change them. */
export function folderWith(cwd: string, files: Files) {
  const path = (file: string) => resolve(cwd, file);
  const write = (file: string, content: string | Buffer) => {
    fs.mkdirSync(dirname(path(file)), { recursive: true });
    fs.writeFileSync(path(file), content);
  };
  fs.mkdirSync(cwd, { recursive: true });
  for (const [file, content] of Object.entries(files)) write(file, content);
  return {
    cwd,
    path,
    write,
    read: (file: string) => fs.readFileSync(path(file), 'utf8'),
    has: (file: string) => fs.existsSync(path(file)),
  };
}
