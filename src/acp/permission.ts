// An agent's request for permission goes through the same rules and questions as a call of Wilk's own.
import type { NodeContext } from '../runtime/context.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { ONLY_SHOWN, runApproved, runCommand } from '../tools/command.ts';
import { approve } from '../tools/commands/approve.ts';
import { confirmRead, confirmWrite, describeFile } from '../tools/files/permission.ts';
import { confirmAction } from '../tools/grants.ts';
import { fileDiffsOf } from './file-diffs.ts';
import { changesFiles, commandOf, pathsOf, toolOf, type CallReport } from './report.ts';

/** Why a call may not go ahead. `ranInstead` says that the outcome is that of the command that Wilk ran in its place. */
export type Rejection = Outcome & { ranInstead?: boolean };

function describeCall({ title, rawInput }: CallReport): string {
  return [title, rawInput !== undefined && JSON.stringify(rawInput, undefined, 2)].filter(Boolean).join('\n');
}

async function confirmCommand(context: NodeContext, command: string): Promise<Rejection | undefined> {
  const { settings } = context.session.invocation;
  if (!settings['commands.auto_execute']) return { ...ONLY_SHOWN, command };
  const decision = await approve(context, { command, origin: 'model' });
  if (decision.refusal) return decision.refusal;
  const { text } = decision.approval;
  if (text === command && !decision.leavesSandbox) return undefined;
  // An answer can only be yes or no, so Wilk runs an edit itself, and what has to leave the sandbox. The prompt's own
  // checkpoints cover it.
  const request = { command: text, origin: 'user', timeoutSeconds: settings['commands.timeout_s'] } as const;
  const outcome = await (decision.leavesSandbox
    ? runApproved(context, { ...decision, needsCheckpoint: false }, request)
    : runCommand(context, { ...request, isApproved: true }));
  return { ...outcome, ranInstead: true };
}

function confirmWrites(context: NodeContext, report: CallReport): Promise<Rejection | undefined> {
  const diffs = fileDiffsOf(report, context.workspace);
  const parts = diffs.map(({ file, text }) => text ?? describeFile(file));
  const subject = [...parts, ...(diffs.every(({ text }) => text) ? [] : [describeCall(report)])].join('\n');
  return confirmWrite(
    context,
    diffs.map(({ file }) => file),
    subject,
  );
}

async function confirmReads(context: NodeContext, paths: string[]): Promise<Rejection | undefined> {
  for (const path of paths) {
    const refusal = await confirmRead(context, context.workspace.locate(path), 'Read this?');
    if (refusal) return refusal;
  }
  return undefined;
}

/** Gives the call's outcome if it may not go ahead. */
export function confirmCall(
  context: NodeContext,
  agent: string,
  report: CallReport,
  isConfined: boolean,
): Promise<Rejection | undefined> {
  const { workspace } = context;
  const paths = pathsOf(report);
  const command = commandOf(report, workspace.seenRoot, true);
  if (command !== undefined) return confirmCommand(context, command);
  // Outside the project, it finds only what the sandbox shows, and can write only what is its own.
  if (isConfined && paths.length && paths.every((path) => workspace.locate(path).isOutside))
    return Promise.resolve(undefined);
  if (paths.length && changesFiles(report)) return confirmWrites(context, report);
  if (paths.length && (report.kind === 'read' || report.kind === 'search')) return confirmReads(context, paths);
  return confirmAction(context, {
    prompt: `Let ${agent} do this?`,
    subject: describeCall(report),
    always: `${agent}'s "${toolOf(report)}"`,
  });
}
