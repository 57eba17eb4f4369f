// Gathers what one run of a check says of single tests.
import { lstatSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, relative } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import type { TestCase } from './cases.ts';
import { PRELOAD } from './preload.ts';
import { PRELOAD_FILE, RUNNERS, type Traces } from './runners.ts';
import { entriesOf } from '../../files/walk.ts';

/** Past this much of lines that may be results, or in one report, the results are unknown. */
const MOST_BYTES = 64_000_000;
const LONGEST_LINE = 10_000;
const WANTED = new RegExp(`^(?:${RUNNERS.flatMap(({ lines }) => lines?.source ?? []).join('|')}).*\n`, 'gm');
const NOISE = new RegExp(`^(?:${RUNNERS.flatMap(({ noise }) => noise?.source ?? []).join('|')}).*\n`, 'gm');
const JVM_BUILD = /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/;
const HOLDS_NO_REPORTS = /^(?:\..*|node_modules|src|classes|test-classes)$/;
const DEEPEST = 7;

function orElse<Value>(read: () => Value, missing: Value): Value {
  try {
    return read();
  } catch {
    return missing;
  }
}

/** The check may have left anything here, such as a link to a secret or a pipe that never ends. */
function textsIn(folder: string, name: RegExp, since = 0): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    const stats = entry.isFile() && name.test(entry.name) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    return stats && stats.size < MOST_BYTES && stats.mtimeMs >= since
      ? orElse(() => [readFileSync(path, 'utf8')], [])
      : [];
  });
}

function foldersUnder(folder: string, depth = DEEPEST): string[] {
  const inner = depth
    ? entriesOf(folder).filter((entry) => entry.isDirectory() && !HOLDS_NO_REPORTS.test(entry.name))
    : [];
  return [folder, ...inner.flatMap(({ name }) => foldersUnder(join(folder, name), depth - 1))];
}

/** `go env -w` keeps flags in a file, which the variable would override. */
function savedGoFlags({ GOENV, XDG_CONFIG_HOME, HOME = homedir() }: Record<string, string>): string | undefined {
  const usual =
    process.platform === 'darwin'
      ? join(HOME, 'Library/Application Support')
      : XDG_CONFIG_HOME || join(HOME, '.config');
  return /^GOFLAGS=(.*)$/m.exec(orElse(() => readFileSync(GOENV || join(usual, 'go/env'), 'utf8'), ''))?.[1];
}

export class Recording {
  /** For the runners' reports. The check must be able to write to it, by this path, and the caller removes it. */
  readonly folder: string;
  /** By the file system's clock, which is the one that dates the reports. */
  private readonly startedAt: number;
  private readonly decoder = new StringDecoder();
  private readonly lines: string[] = [];
  private unfinished = '';
  private size = 0;

  /** `root` is the folder that the check runs in, on the disk. The check knows it as `seenRoot`. */
  constructor(
    parent: string,
    private readonly root: string,
    private readonly seenRoot: string,
    private readonly command: string,
  ) {
    mkdirSync(parent, { recursive: true });
    this.folder = mkdtempSync(join(parent, 'reports-'));
    writeFileSync(join(this.folder, PRELOAD_FILE), PRELOAD);
    this.startedAt = lstatSync(this.folder).mtimeMs;
  }

  /** The check's environment, with what the runners are asked for after the user's own options. */
  environment(env: Record<string, string>): Record<string, string> {
    // Under Node's permission model, a script may not read the file that it is asked to load.
    if (/--(?:experimental-)?permission\b/.test(this.command)) return env;
    const own: Record<string, string | undefined> = { ...env, GOFLAGS: env.GOFLAGS || savedGoFlags(env) };
    const asked = RUNNERS.flatMap(({ asks }) => (asks ? [asks(this.folder)] : []));
    return {
      ...env,
      ...Object.fromEntries(asked.map(([name, words]) => [name, `${own[name] ?? ''} ${words}`.trim()])),
    };
  }

  /** Takes the check's output as it comes, and keeps only the lines that a runner's results could be in. */
  add(chunk: Buffer): void {
    if (this.size > MOST_BYTES) return;
    const text = this.unfinished + this.decoder.write(chunk);
    const end = text.lastIndexOf('\n') + 1;
    this.unfinished = text.slice(end, end + LONGEST_LINE);
    const whole = text.slice(0, end);
    const plain = whole.includes('\x1b') ? stripVTControlCharacters(whole) : whole;
    // A bar of progress is overwritten by the line that follows it.
    const kept =
      plain
        .replace(/\r+\n?/g, '\n')
        .match(WANTED)
        ?.join('') ?? '';
    if (kept) this.lines.push(kept);
    this.size += kept.length;
  }

  /** A piece of the output as the user's command would have printed it, near enough. */
  withoutNoise(chunk: Buffer): Buffer {
    const text = chunk.toString('latin1');
    const rest = / -v\b/.test(this.command) ? text : text.replace(NOISE, '');
    return rest.length === text.length ? chunk : Buffer.from(rest, 'latin1');
  }

  /** Undefined if no runner is recognised. `isWhole` is whether all of the runner's output came through. */
  results(isWhole: boolean): TestCase[] | undefined {
    this.add(Buffer.from('\n'));
    const output = isWhole && this.size <= MOST_BYTES ? this.lines.join('') : '';
    const mayBeJvm =
      /\b(?:mvn|gradle)/.test(this.command) || entriesOf(this.root).some(({ name }) => JVM_BUILD.test(name));
    const folders = mayBeJvm ? foldersUnder(this.root) : [];
    const traces: Traces = {
      output,
      reports: (name) => textsIn(this.folder, name),
      projectReports: (wanted) =>
        folders
          .filter((folder) => wanted.test(folder))
          .flatMap((folder) => textsIn(folder, /^TEST-.*\.xml$/, this.startedAt)),
    };
    const found = RUNNERS.map((runner) => runner.read(traces)).filter((cases) => cases !== undefined);
    const near = (each: TestCase): TestCase =>
      each.isFile && isAbsolute(each.name) ? { ...each, name: relative(this.seenRoot, each.name) } : each;
    return found.length ? found.flat().map(near) : undefined;
  }
}
