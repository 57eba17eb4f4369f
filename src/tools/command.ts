import { formatBytes } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { withCheckpoint } from '../runtime/checkpoints.ts';
import type { Approved, CommandRequest } from './commands/approve.ts';
import type { NodeContext, WorkContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import type { Outcome } from '../runtime/outcome.ts';

/** Linux takes no argument over 128 kB, and the command is one. */
const LONGEST_COMMAND_BYTES = 120_000;

const ONLY_SHOWN: Outcome = {
  status: 'skipped',
  summary: 'Not run: auto-execute is off',
  result: 'Not run: auto-execute is off, so commands are only shown to the user. Say what they should run, and stop.',
};

export function shellLabel(command: string): string {
  return `Shell(${oneLine(command)})`;
}

function requireRunnable(command: string): void {
  if (command.includes('\0')) throw new Error("A command can't hold a NUL character, so nothing ran.");
  if (Buffer.byteLength(command) <= LONGEST_COMMAND_BYTES) return;
  throw new Error(`The command is over ${formatBytes(LONGEST_COMMAND_BYTES)}, so nothing ran. Put its text in a file.`);
}

async function inForeground(
  call: NodeContext,
  { approval, needsCheckpoint }: Approved,
  request: CommandRequest,
): Promise<Outcome> {
  const { execute } = await import('./commands/execute.ts');
  const usual = request.origin === 'model' ? call.session.invocation.settings['commands.timeout_s'] : undefined;
  const run = (): Promise<Outcome> => execute(call, approval, request.timeoutSeconds ?? usual);
  const command = approval.text;
  call.start({ command, name: shellLabel(command) });
  return { ...(await (needsCheckpoint ? withCheckpoint(call, run) : run())), command };
}

/** The job's own node carries the command, so that the log and the history have it once. */
async function inBackground(
  call: NodeContext,
  { approval }: Approved,
  { timeoutSeconds }: CommandRequest,
): Promise<Outcome> {
  const { startJob } = await import('./commands/jobs.ts');
  call.start({ name: shellLabel(approval.text) });
  return startJob(call, approval, timeoutSeconds);
}

/** Confirms and runs a command in the node of `call`. The outcome's `command` is what really ran. */
export async function runCommand(call: NodeContext, request: CommandRequest): Promise<Outcome> {
  const { command, origin, background } = request;
  const { settings } = call.session.invocation;
  if (origin !== 'user' && !settings['commands.auto_execute']) return { ...ONLY_SHOWN, command };
  requireRunnable(command);
  const { approve } = await import('./commands/approve.ts');
  const decision = await approve(call, request);
  const text = decision.refusal ? decision.refusal.command : decision.approval.text;
  const outcome = decision.refusal ?? (await (background ? inBackground : inForeground)(call, decision, request));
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
  return runNode(context, commandNode(request.command), (call) => runCommand(call, request));
}
