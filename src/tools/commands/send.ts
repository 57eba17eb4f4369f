// Typing into a job's terminal. What the model sends can do all that a command can, so it is confirmed like one.
import { analyseCommand } from '../../policy/analysis.ts';
import { judge } from '../../policy/judge.ts';
import type { IntentOf } from '../../protocol/intents.ts';
import { withCheckpoint } from '../../runtime/checkpoints.ts';
import type { ConfirmRequest, NodeContext, Session } from '../../runtime/context.ts';
import { notApproved, type Outcome } from '../../runtime/outcome.ts';
import { formatBytes } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { awaitJob, findJob, runningJobAt, type Job, type JobArguments } from './jobs.ts';
import { policyOf } from './session-policy.ts';
import type { JobTerminal } from './terminal.ts';
import { waitFor } from './wait.ts';

const MOST_BYTES = 64_000;
/** A user who left a line half typed this long ago is taken to have stopped. */
const TYPING_MS = 15_000;
const ECHO_MS = 100;
const INTERRUPT = '\x03';
/** Such as Backspace, Tab and the arrows, after which the line is not what was sent. */
const EDITING_KEY = /[\x00-\x09\x0b-\x1f\x7f]/;
const NO_ENTER = '[No Enter was sent. To send one, end input with a line feed.]';

/** The terminals at which the user answered "always". */
const alwaysAllowed = new WeakSet<JobTerminal>();

/** What the model meant. It often names a control key, or escapes an escape, in place of sending the character. */
export function keystrokesOf(input: string): string {
  const [, letter] = /^<?(?:\^|c-|ctrl[-+])([a-z])>?$/i.exec(input) ?? [];
  const [, hex] = /^\\(?:x|u00)([01][\da-f])$/i.exec(input) ?? [];
  if (letter) return String.fromCharCode(letter.charCodeAt(0) & 0x1f);
  if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
  return /[\r\n]/.test(input) ? input.replace(/\r\n?/g, '\n') : input.replace(/(?:\\r)?\\n$|\\r$|<enter>$/i, '\n');
}

/**
 * Allow rules count for nothing here, since the program may not be a shell. In case it is one, deny rules and warnings
 * do, on the whole line, however many calls it was sent in.
 */
function questionFor(context: NodeContext, { node }: Job, terminal: JobTerminal, keys: string): ConfirmRequest {
  const { settings } = context.session.invocation;
  const line = terminal.unfinishedLine + keys;
  const policy = { ...policyOf(context), allow: [], saved: [] };
  const analysis = analyseCommand(line);
  const { warnings = [], deniedBy } = judge(analysis, 'model', { ...policy, confirms: true });
  const mayBeDenied =
    judge(analysis, 'model', { ...policy, confirms: false }).ruling === 'ask' ||
    (policy.deny.length > 0 && EDITING_KEY.test(line));
  const confirms = !terminal.isConfined && (settings['commands.confirm'] || settings['commands.sandbox']);
  const asks = mayBeDenied || (confirms && (warnings.length > 0 || !alwaysAllowed.has(terminal)));
  return {
    kind: 'action',
    prompt: `Type this into job ${node.jobId}?`,
    subject: line.replaceAll('\n', '⏎\n').replace(/\n$/, ''),
    warnings,
    notes: [
      `Job ${node.jobId} runs ${oneLine(node.command ?? '', 100)}`,
      ...(mayBeDenied ? ['It may hide a command that a deny rule forbids.'] : []),
    ],
    always: warnings.length || mayBeDenied ? undefined : `input to job ${node.jobId}, unless it has a warning`,
    ruling: deniedBy ? 'deny' : asks ? 'ask' : 'allow',
  };
}

function terminalOf({ workspace }: NodeContext, { node, running }: Job): JobTerminal {
  const refusal = (why: string): Error => new Error(`Nothing was sent. Job ${node.jobId} ${why}`);
  if (!running) throw refusal(`has ended: ${node.summary ?? node.status}.`);
  if (!running.terminal) throw refusal('has no terminal, so it takes no input. Start it with tty.');
  if (running.context.workspace !== workspace) throw refusal("belongs to another step's folder.");
  if (Date.now() - (running.terminal.userTypedAt ?? 0) < TYPING_MS)
    throw refusal('is being typed into by the user. Wait.');
  return running.terminal;
}

/** Types the model's input, and gives the screen once the program has answered. */
export async function sendToJob(context: NodeContext, args: JobArguments): Promise<Outcome> {
  const { secrets, invocation } = context.session;
  const job = findJob(context.session, args.id);
  const keys = keystrokesOf(args.input ?? '');
  if (!keys) throw new Error('Give input: the keys to type. A line feed is Enter.');
  if (Buffer.byteLength(keys) > MOST_BYTES)
    throw new Error(`The input is over ${formatBytes(MOST_BYTES)}. Put it in a file.`);
  secrets.refuseMasks(keys);
  const terminal = terminalOf(context, job);
  if (!invocation.settings['commands.auto_execute'])
    return { status: 'skipped', summary: 'Not sent: auto-execute is off', result: 'Not sent: auto-execute is off.' };

  const lineBefore = terminal.unfinishedLine;
  // Ctrl+C alone does no more than `stop`, which doesn't ask either.
  if (keys !== INTERRUPT) {
    const verdict = await context.confirm(questionFor(context, job, terminal, keys));
    if (verdict.status !== 'approved') return notApproved(verdict);
    if (verdict.always) alwaysAllowed.add(terminal);
  }
  context.start({ writes: context.workspace.worktree ? undefined : 'tracked' });
  return withCheckpoint(context, async () => {
    if (terminalOf(context, job).unfinishedLine !== lineBefore)
      throw new Error('Nothing was sent, since other input came first. Look at the screen again.');
    // A line that ends in a backslash goes on in the next.
    terminal.unfinishedLine = (lineBefore + keys).split(/(?<!\\)\n|\x03/).at(-1) ?? '';
    terminal.type(keys.replaceAll('\n', '\r'));
    const outcome = await awaitJob(context, job, args, true);
    const mayLackEnter = keys.length > 1 && !/[\x00-\x1f]/.test(keys) && job.running;
    return mayLackEnter ? { ...outcome, result: `${outcome.result}\n${NO_ENTER}` } : outcome;
  });
}

/** The user's own keys, which go to the terminal and nowhere else. Resolves once their echo has had time to be drawn. */
export async function typeAsUser(session: Session, { node, keys, size }: IntentOf<'terminal'>): Promise<void> {
  const running = runningJobAt(session, node);
  const terminal = running?.terminal;
  if (!terminal) return;
  if (size) terminal.resize(size);
  if (!keys) return;
  const endsLine = /[\r\x03\x04]$/.test(keys);
  terminal.userTypedAt = endsLine ? undefined : Date.now();
  if (endsLine) terminal.unfinishedLine = '';
  terminal.type(keys);
  const watched = { hasEnded: () => false, written: () => terminal.written, text: () => '' };
  await waitFor(watched, { timeoutMs: ECHO_MS, quietMs: 1, signal: new AbortController().signal });
}
