import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { lineSplitter } from '../protocol/frames.ts';
import { UsageError, codeOf, messageOf } from '../text/errors.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { HEARTBEAT_MS, relayHello, type RelayHello } from './relay-lines.ts';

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
const LAST_WORDS_MS = 1000;
const NEEDS_A_PERSON = /Permission denied|Host key verification failed|Too many authentication failures/;

/** Trying again would not help, and may get the user's address banned. */
export class LastingFailure extends Error {}

export interface RelayCall {
  destination: string;
  session: string;
  after: number;
  /** Takes what ssh says until it is through. Without it, ssh has no terminal, and asks for nothing. */
  onTalk?: (text: string) => void;
  onLine(value: unknown): void;
}

function argumentsFor({ destination, session, after, onTalk }: RelayCall): string[] {
  // The remote shell, of whatever kind, parses the command: so it holds only characters that mean nothing to any.
  if (!/^\w[\w-]*$/.test(session))
    throw new UsageError(`"${session}" is not a session's id, a prefix of one, or "last".`);
  if (!/^(?!-)[\w.@:%+/[\]-]+$/.test(destination)) {
    throw new UsageError(`"${destination}" is not an ssh destination, such as box, me@box or ssh://me@box:2222.`);
  }
  const options = onTalk ? OPTIONS : [...OPTIONS, 'BatchMode=yes'];
  return [
    '-T',
    ...options.flatMap((option) => ['-o', option]),
    '--',
    destination,
    `wilk relay ${session} --after ${after}`,
  ];
}

/** One run of the user's own `ssh`, with `wilk relay` at its far end. */
export class SshProcess {
  /** Rejects with why the relay was not reached. */
  readonly hello: Promise<RelayHello>;
  /** Resolves with why it ended. */
  readonly ended: Promise<Error>;
  private readonly child: ChildProcessWithoutNullStreams;
  private hasMet = false;
  private lastWords = '';

  constructor(private readonly call: RelayCall) {
    this.child = spawn('ssh', argumentsFor(call), { detached: !call.onTalk });
    const { stdin, stdout, stderr } = this.child;
    stdin.on('error', () => {});
    stderr.setEncoding('utf8').on('data', (text: string) => {
      this.lastWords = (this.lastWords + text).slice(-2000);
      if (!this.hasMet) call.onTalk?.(text);
    });
    // A proxy or a master connection that outlives ssh may hold its pipes open.
    this.child.on('exit', () => setTimeout(() => this.end(), LAST_WORDS_MS).unref());
    const heartbeat = setInterval(() => this.write('\n'), HEARTBEAT_MS);
    this.ended = once(this.child, 'close')
      .then(([code]) => this.whyEnded(code as number | null))
      .catch((error: unknown) =>
        codeOf(error) === 'ENOENT'
          ? new LastingFailure('--host needs ssh, which is not on PATH. Install the OpenSSH client.')
          : new Error(`ssh could not start: ${messageOf(error)}`),
      )
      .finally(() => clearInterval(heartbeat));
    this.hello = new Promise((resolve, reject) => {
      const take = (line: string): void => {
        if (this.hasMet) return call.onLine(parseJson(line));
        const { data } = relayHello.safeParse(parseJson(line));
        this.hasMet = data !== undefined;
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
    const said = oneLine(this.lastWords.trim().split('\n').at(-1) ?? '').replace(/\.$/, '');
    if (code === NOT_FOUND) {
      return new LastingFailure(
        `${destination} has no wilk (or no node) on the PATH that ssh gives a command. Install Wilk there, and link ` +
          `both into /usr/local/bin or set PATH at the top of ~/.bashrc. "ssh ${destination} wilk --version" must work.`,
      );
    }
    if (this.hasMet && code === RELAY_FAILED) return new LastingFailure(`Wilk failed on ${destination} (${said}).`);
    if (this.hasMet) return new Error(`The link to ${destination} dropped.`);
    const text = `ssh did not reach Wilk on ${destination}${said && ` (${said})`}.`;
    return NEEDS_A_PERSON.test(this.lastWords) ? new LastingFailure(text) : new Error(text);
  }
}
