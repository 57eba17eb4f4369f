import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { lineSplitter } from '../protocol/frames.ts';
import { UsageError, codeOf, messageOf } from '../text/errors.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { HEARTBEAT_MS, relayHello, type RelayHello } from './relay.ts';

const OPTIONS = [
  'ServerAliveInterval=5',
  'ServerAliveCountMax=3',
  'ConnectTimeout=15',
  'Compression=yes',
  // What a host's entry sets up for a login, such as starting tmux or forwarding a port, has no place here.
  'RemoteCommand=none',
  'ClearAllForwardings=yes',
];
const RELAY_FAILED = 1;
const NOT_FOUND = 127;
const STDERR_WAIT_MS = 1000;
const AUTH_FAILURE = /Permission denied|Host key verification failed|Too many authentication failures/;

/** Trying again would not help, and may get the user's address banned. */
export class PermanentFailure extends Error {}

export interface SshOptions {
  destination: string;
  session: string;
  after: number;
  /** Gets ssh's standard error until it connects. Without it, ssh runs in batch mode and never prompts. */
  onStderr?: (text: string) => void;
  onLine(value: unknown): void;
}

function argumentsFor({ destination, session, after, onStderr }: SshOptions): string[] {
  // The remote shell, of whatever kind, parses the command: so it may hold no special character.
  if (!/^\w[\w-]*$/.test(session))
    throw new UsageError(`"${session}" is not a session's id, a prefix of one, or "last".`);
  if (!/^(?!-)[\w.@:%+/[\]-]+$/.test(destination)) {
    throw new UsageError(`"${destination}" is not an ssh destination, such as box, me@box or ssh://me@box:2222.`);
  }
  const options = (onStderr ? OPTIONS : [...OPTIONS, 'BatchMode=yes']).flatMap((option) => ['-o', option]);
  return ['-T', ...options, '--', destination, `wilk relay ${session} --after ${after}`];
}

/** One run of the user's own `ssh`, with `wilk relay` at its far end. */
export class SshProcess {
  /** Rejects with why the relay was not reached. */
  readonly hello: Promise<RelayHello>;
  /** Resolves with why it ended. */
  readonly ended: Promise<Error>;
  private readonly child: ChildProcessWithoutNullStreams;
  private hasHello = false;
  private stderrTail = '';

  constructor(private readonly call: SshOptions) {
    this.child = spawn('ssh', argumentsFor(call), { detached: !call.onStderr });
    const { stdin, stdout, stderr } = this.child;
    stdin.on('error', () => {});
    stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-2000);
      if (!this.hasHello) call.onStderr?.(text);
    });
    // A proxy or a master connection that outlives ssh may hold its pipes open.
    this.child.on('exit', () => setTimeout(() => this.end(), STDERR_WAIT_MS).unref());
    const heartbeat = setInterval(() => this.write('\n'), HEARTBEAT_MS);
    this.ended = once(this.child, 'close')
      .then(([code]) => this.whyEnded(code as number | null))
      .catch((error: unknown) =>
        codeOf(error) === 'ENOENT'
          ? new PermanentFailure('--host needs ssh, which is not on PATH. Install the OpenSSH client.')
          : new Error(`ssh could not start: ${messageOf(error)}`),
      )
      .finally(() => clearInterval(heartbeat));
    this.hello = new Promise((resolve, reject) => {
      const take = (line: string): void => {
        if (this.hasHello) return call.onLine(parseJson(line));
        const { data } = relayHello.safeParse(parseJson(line));
        this.hasHello = data !== undefined;
        if (data) resolve(data);
      };
      const split = lineSplitter((line) => stdout.destroyed || take(line));
      stdout.setEncoding('utf8').on('data', split);
      void this.ended.then(reject);
    });
  }

  write(line: string): void {
    this.child.stdin.write(line);
  }

  /** Closing the pipes is what ends the relay when a master connection carries it. */
  end(): void {
    const { stdin, stdout, stderr } = this.child;
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    this.child.kill();
  }

  private whyEnded(code: number | null): Error {
    const { destination } = this.call;
    const said = oneLine(this.stderrTail.trim().split('\n').at(-1) ?? '').replace(/\.$/, '');
    if (code === NOT_FOUND) {
      return new PermanentFailure(
        `${destination} has no wilk (or no node) on the PATH that ssh gives a command. Install Wilk there, and link ` +
          `both into /usr/local/bin or set PATH at the top of ~/.bashrc. "ssh ${destination} wilk --version" must work.`,
      );
    }
    if (this.hasHello && code === RELAY_FAILED) return new PermanentFailure(`Wilk failed on ${destination} (${said}).`);
    if (this.hasHello) return new Error(`The link to ${destination} dropped.`);
    const text = `ssh did not reach Wilk on ${destination}${said && ` (${said})`}.`;
    return AUTH_FAILURE.test(this.stderrTail) ? new PermanentFailure(text) : new Error(text);
  }
}
