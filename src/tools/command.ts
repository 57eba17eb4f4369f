import { formatBytes } from '../text/format.ts';
import { oneLine, reveal } from '../text/sanitise.ts';
import { firstSnapshotOfTurn, takeSnapshot, withCheckpoint } from '../runtime/checkpoints.ts';
import type { Approved, CommandRequest } from './commands/approve.ts';
import type { NodeContext, WorkContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import { UNTRACEABLE } from '../runtime/secrets.ts';
import type { Outcome } from '../runtime/outcome.ts';
import * as z from 'zod';
import { SETTINGS } from '../config/settings.ts';
import { pathOutside } from '../files/paths.ts';
import { inFolder } from './commands/workdir.ts';
import { defineTool, type Tool } from './tool.ts';

/** Linux takes no argument over 128 kB, and the command is one. */
const LONGEST_COMMAND_BYTES = 120_000;

export const ONLY_SHOWN: Outcome = {
  status: 'skipped',
  summary: 'Not run: auto-execute is off',
  result: 'Not run: auto-execute is off, so commands are only shown to the user. Say what they should run, and stop.',
};

function shellLabel(command: string): string {
  return `Shell(${oneLine(command)})`;
}

function maskedCommand(command: string): Outcome {
  const remedy = "Write the key's variable, such as $APP_TOKEN, or for a plan's command, run its file again.";
  return {
    status: 'skipped',
    summary: `Not run: it has a masked key. ${remedy}`,
    result: `${UNTRACEABLE} ${remedy}`,
    command,
  };
}

function requireRunnable(command: string): void {
  if (command.includes('\0')) throw new Error("A command can't hold a NUL character, so nothing ran.");
  if (Buffer.byteLength(command) <= LONGEST_COMMAND_BYTES) return;
  throw new Error(`The command is over ${formatBytes(LONGEST_COMMAND_BYTES)}, so nothing ran. Put its text in a file.`);
}

export async function runApproved(context: NodeContext, approved: Approved, request: CommandRequest): Promise<Outcome> {
  const { approval, needsCheckpoint, mayWrite, leavesSandbox } = approved;
  const command = approval.text;
  if (request.background) {
    const { startJob } = await import('./commands/jobs.ts');
    // A job has no checkpoint, but a plan that is made later in the turn must know the tests as they stood before it.
    if (mayWrite && request.origin === 'model' && !firstSnapshotOfTurn(context))
      await takeSnapshot(context).catch(() => context.signal.throwIfAborted());
    // The job's own node carries the command, so that the log and the history have it once.
    context.start({ name: shellLabel(command) });
    return startJob(context, approval, request);
  }
  const { execute } = await import('./commands/execute.ts');
  const usual = request.origin === 'model' ? context.session.invocation.settings['commands.timeout_s'] : undefined;
  const { timeoutSeconds = usual, around = (inner) => inner(), userEnv, launcher } = request;
  const isUnconfined = request.isUnconfined || leavesSandbox;
  // A worker may have put a `git` or a `bash` of its own in a folder of the project that is on PATH.
  const PATH = leavesSandbox && pathOutside(context.workspace.root, (userEnv ?? context.session.invocation.env).PATH);
  const env = { ...request.env, ...(leavesSandbox && { PATH: PATH || '/usr/bin:/bin' }) };
  const run = (): Promise<Outcome> =>
    around(() =>
      execute(context, approval, { timeoutSeconds, isUnconfined, onlyReads: !mayWrite, env, userEnv, launcher }),
    );
  const tracking = needsCheckpoint ? 'tracked' : 'untracked';
  context.start({
    command,
    name: shellLabel(command),
    writes: mayWrite && !context.workspace.worktree ? tracking : undefined,
  });
  return { ...(await (needsCheckpoint ? withCheckpoint(context, run) : run())), command };
}

/** Confirms and runs a command in the node of `context`. The outcome's `command` is what really ran. */
export async function runCommand(context: NodeContext, asked: CommandRequest): Promise<Outcome> {
  const {
    invocation: { settings },
    secrets,
  } = context.session;
  const command = secrets.unmask(asked.command);
  if (command === undefined) return maskedCommand(asked.command);
  secrets.remember(command);
  const request = { ...asked, command };
  if (request.origin !== 'user' && !settings['commands.auto_execute']) return { ...ONLY_SHOWN, command };
  requireRunnable(command);
  const { approve } = await import('./commands/approve.ts');
  const decision = await approve(context, request);
  const text = decision.refusal ? decision.refusal.command : decision.approval.text;
  if (text !== undefined && secrets.unmask(text) !== text) return maskedCommand(command);
  const outcome = decision.refusal ?? (await runApproved(context, decision, request));
  return text === command
    ? outcome
    : { ...outcome, result: `The user changed the command to: ${text}\n${outcome.result}` };
}

/** What a node needs to know of a command that is not a model's tool call. */
export function commandNode(command: string): Parameters<typeof runNode>[1] {
  return { kind: 'tool_use', name: shellLabel(command), toolName: 'shell_exec', toolArgs: { command } };
}

/** Such a command gets a node of its own. */
export function runCommandNode(context: WorkContext, request: CommandRequest): Promise<Outcome> {
  return runNode(context, commandNode(request.command), (context) => runCommand(context, request));
}

const NOT_KEPT = '[It was not kept: nothing in the sandbox outlives the session.]';
const seconds = z.optional(SETTINGS['commands.timeout_s'].schema);

const shellExec = defineTool({
  name: 'shell_exec',
  description:
    'Run a command in a fresh bash in the project folder, with no stdin or editor. For a job set background (servers, watchers), tty (REPLs, debuggers, prompts, editors) or keep (outlives the session).',
  schema: z.object({
    command: z.string().trim().min(1),
    workdir: z.string().optional(),
    timeout_s: seconds,
    background: z.boolean().optional(),
    tty: z.boolean().optional(),
    keep: z.boolean().optional(),
  }),
  asksFirst: true,
  label: ({ command }) => shellLabel(command),
  async run({ command, workdir, timeout_s: timeoutSeconds, background, tty, keep }, context) {
    if (tty && keep) throw new Error('A terminal closes with the session, so nothing ran. Leave out tty or keep.');
    const isKept = keep && !context.session.invocation.settings['commands.sandbox'];
    const outcome = await runCommand(context, {
      command: inFolder(context.workspace, workdir, command),
      origin: 'model',
      timeoutSeconds,
      background: background || tty || keep,
      tty,
      keep: isKept,
    });
    return keep && !isKept ? { ...outcome, result: `${outcome.result}\n${NOT_KEPT}` } : outcome;
  },
});

const job = defineTool({
  name: 'job',
  description:
    'Manage jobs. send types input into a tty (\\n is Enter). send and wait return when output matches until.',
  schema: z.object({
    action: z.enum(['list', 'output', 'send', 'wait', 'stop']),
    // The ids are numerals, so models send them as numbers too.
    id: z.coerce.string().optional(),
    input: z.string().optional(),
    until: z.string().optional(),
    timeout_s: seconds,
  }),
  asksFirst: true,
  label: ({ action, id = '', input = '', until = '' }) =>
    `Job(${oneLine(`${action} ${id} ${reveal(input).replaceAll('\n', '⏎') || until}`, 80)})`,
  async run({ action, ...args }, context) {
    if (action === 'send') return (await import('./commands/send.ts')).sendToJob(context, args);
    const { session } = context;
    const { awaitJob, findJob, listJobs, readJob, stopJob } = await import('./commands/jobs.ts');
    context.start();
    if (action === 'list') return listJobs(session);
    const found = findJob(session, args.id);
    if (action === 'wait') return awaitJob(context, found, args);
    return action === 'stop' ? stopJob(session, found) : readJob(found);
  },
});

export const COMMAND_TOOLS: Tool[] = [shellExec, job];
