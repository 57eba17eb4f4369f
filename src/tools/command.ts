import { oneLine } from '../text/sanitise.ts';
import type { Call, Place } from './context.ts';
import { runRow } from './row.ts';
import { notApproved, type Outcome } from './tool.ts';

export interface CommandRequest {
  command: string;
  /** `plan` is a `run:` or `check:` of a plan file; `model` includes the checks that a model wrote. */
  origin: 'model' | 'user' | 'plan';
  timeoutSeconds?: number;
  background?: boolean;
  /** Shown with the question, such as which step this is the check of. */
  note?: string;
}

export function shellLabel(command: string): string {
  return `Shell(${oneLine(command)})`;
}

/** Confirms and runs a command in the row of `call`. The outcome's `command` is what really ran. */
export async function runCommand(call: Call, { command, origin }: CommandRequest): Promise<Outcome> {
  const { settings } = call.session.invocation;
  const ruling = origin === 'user' || !settings['commands.confirm'] ? 'allow' : 'ask';
  const verdict = await call.confirm({ kind: 'command', prompt: 'Execute this command?', subject: command, ruling });
  if (verdict.status !== 'approved') return { ...notApproved(verdict), command };
  const { text } = verdict.approval;
  call.start({ command: text, name: shellLabel(text) });
  const { execute } = await import('./commands/execute.ts');
  const outcome = await execute(call, verdict.approval, undefined);
  const edit = text === command ? '' : `The user changed the command to: ${text}\n`;
  return { ...outcome, result: edit + outcome.result, command: text };
}

/** A command that is not a model's tool call gets a row of its own. */
export function runCommandRow(place: Place, request: CommandRequest): Promise<Outcome> {
  const { command } = request;
  const spec = { kind: 'tool_use', name: shellLabel(command), toolName: 'shell_exec', toolArgs: { command } } as const;
  return runRow(place, spec, (call) => runCommand(call, request));
}
