// Where a program runs: on this machine as it is, on it with some folders mounted elsewhere, or in the sandbox.
import { dirname } from 'node:path';
import { statsOf } from '../files/paths.ts';

/** A folder that programs find at `path`. */
export interface Bind {
  source: string;
  path: string;
  isWritable: boolean;
}

/** What the programs of one workspace work on. */
export interface Place {
  /** The folder that they start in, by the path that they see. */
  cwd: string;
  /** For a checkout of Wilk's own: its files first, and then what else it needs. Empty for the user's folder. */
  binds: readonly Bind[];
}

/** What a program with a home of its own, such as another agent, finds in the sandbox. */
export interface Guest {
  /** A new folder, which stands in for its home folder. */
  home: Pick<Bind, 'source' | 'path'>;
  /** They cover whatever else is at their paths. */
  binds: readonly Bind[];
  /** Files and folders that it can read, even where they are hidden from others. */
  shown: readonly string[];
}

export interface LaunchOptions {
  guest?: Guest;
  /** Added to those of the place. */
  binds?: readonly Bind[];
  /** For Wilk's own git, which has to write every file of a checkout, even its settings. */
  writesSettings?: boolean;
  /** It is known to write no file, so the user's folder is read-only as a whole, and needs no placeholders. */
  onlyReads?: boolean;
  /** Hears of each request that the sandbox's proxy refuses. */
  onRefusal?: (message: string) => void;
}

/** How to start one program. */
export interface Launch {
  /** The program and arguments that go before its own. */
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** What the output of the failed program, or the command's text, shows the host to have stopped, a sentence each. */
  causesIn(output: string, command?: string): string[];
  /** Call it when the program has ended. Gives what it did that the host has taken back, a sentence each. */
  release(): string[];
  /** The same so far, for a program that lives on. */
  takeBack?(): string[];
}

export interface Host {
  /** Whether a program's descendants end with it, and can reach only what the host shows them. */
  readonly isConfined: boolean;
  launch(env: Record<string, string>, options?: LaunchOptions): Launch;
  /** For a confined host: the user has approved a file tool's write here, so the guards of running jobs make way. */
  allowWrite?(path: string): void;
  /**
   * For a confined host: a second sandbox of the same place, which reaches more hosts.
   * The two share no loopback and no /tmp, so a command in the first has no way to those hosts.
   */
  annex?(options: AnnexOptions): Promise<Annex>;
}

export interface AnnexOptions {
  hosts: readonly string[];
  /** May name a proxy to reach them by. */
  env: Record<string, string>;
  onRequest: (url: URL) => void;
}

export interface Annex extends Host {
  close(): Promise<void>;
}

const unconfined = (argv: string[], cwd: string, env: Record<string, string>): Launch => ({
  argv,
  cwd,
  env,
  causesIn: () => [],
  release: () => [],
});

export function thisMachine(cwd: string): Host {
  return { isConfined: false, launch: (env) => unconfined([], cwd, env) };
}

/** This machine with the place's folders mounted, and nothing confined. `sudo` doesn't work there. */
export function withMounts(bwrap: string, { cwd, binds }: Place): Host {
  return {
    isConfined: false,
    launch(env, options = {}) {
      const all = [...binds, ...(options.binds ?? [])].filter(({ source, path }) => source !== path);
      // A mount on a link would land where the link leads, so the link's folder is emptied first.
      const emptied = new Set(
        all.filter(({ path }) => statsOf(path)?.isSymbolicLink()).map(({ path }) => dirname(path)),
      );
      const mounts = [
        ...[...emptied].flatMap((folder) => ['--tmpfs', folder]),
        ...all.flatMap(({ source, path, isWritable }) => [isWritable ? '--bind' : '--ro-bind', source, path]),
      ];
      return unconfined([bwrap, '--dev-bind', '/', '/', ...mounts, '--chdir', cwd, '--'], '/', env);
    },
  };
}
