import type { Approval } from '../../../machines/confirmation.ts';
import { saveAnswers, savedRulesFile, type SavedAnswers } from '../../config/saved-rules.ts';
import { judge, type Origin } from '../../policy/judge.ts';
import { onlyReads } from '../../policy/read-only.ts';
import { analyseCommand, type Analysis } from '../../policy/analysis.ts';
import { messageOf } from '../../text/errors.ts';
import { checkpointWarning } from '../../runtime/checkpoints.ts';
import type { NodeContext, Session } from '../../runtime/context.ts';
import { notApproved, type Outcome } from '../../runtime/outcome.ts';
import { inform, reportUnsaved, warn } from '../../runtime/notices.ts';
import { policyOf, readSaved } from './session-policy.ts';
import type { Launcher } from './execute.ts';

const IN_BACKGROUND = 'It will run in the background, and what it changes there has no checkpoint.';
const KEPT = 'It will be kept running after the session ends.';

export interface CommandRequest {
  command: string;
  origin: Origin;
  /** Without one, a model's command in the foreground has `commands.timeout_s`, and any other has none. */
  timeoutSeconds?: number;
  background?: boolean;
  /** A job on a terminal. */
  tty?: boolean;
  /** A job that outlives the session. */
  keep?: boolean;
  /** Shown with the question, such as which step this is the check of. */
  note?: string;
  /** The user has approved this text already. Deny rules still hold. */
  isApproved?: boolean;
  /** Offers to approve `count` commands at once. */
  all?: { count(): number; approve(): void };
  /** In place of going by whether the command can write. */
  checkpoint?: boolean;
  /** For the user's own set-up of a worktree, which the sandbox does not hold. */
  isUnconfined?: boolean;
  /** Added to its environment. */
  env?: Record<string, string>;
  /** For a command that the user typed: their environment, with Wilk's keys still in it. */
  userEnv?: Record<string, string>;
  launcher?: Launcher;
  /** Wraps the command itself, inside its checkpoint. */
  around?: (run: () => Promise<Outcome>) => Promise<Outcome>;
}

export interface Approved {
  approval: Approval;
  needsCheckpoint: boolean;
  mayWrite: boolean;
  /** The user has agreed that it runs outside the sandbox. */
  leavesSandbox?: boolean;
  refusal?: undefined;
}

type Decision = Approved | { refusal: Outcome };

const listed = (rules: string[]): string => rules.map((rule) => `"${rule}"`).join(', ');

/** The command was approved, so it runs even if its rule can't be kept. */
function remember(session: Session, added: SavedAnswers): void {
  try {
    saveAnswers(session.project.root, added, (text) => warn(session, text));
    const allowed = added.reads ? 'commands that only read' : listed(added.allow);
    inform(session, `Allowed ${allowed} for this project, in ${savedRulesFile(session.project.root)}`);
  } catch (error) {
    reportUnsaved(session, `The rule was not saved: ${messageOf(error)}`);
  }
}

/** Undo is for the agent's work, and a background job has no end at which to take the second snapshot. */
function takesCheckpoint({ origin, background }: CommandRequest): boolean {
  return origin !== 'user' && !background;
}

/** Why a command asks though the sandbox is on. In a worktree none does: git is its own there, and the files are copies. */
async function beyondSandbox(
  context: NodeContext,
  { origin, background }: CommandRequest,
  analysis: Analysis,
): Promise<{ reasons: string[]; leavesSandbox?: boolean }> {
  if (!context.session.invocation.settings['commands.sandbox'] || context.workspace.worktree || onlyReads(analysis))
    return { reasons: [] };
  const { paths } = policyOf(context);
  const [{ warningsOutside }, { lossesBy }] = await Promise.all([
    import('./git-outside.ts'),
    import('./beyond-undo.ts'),
  ]);
  const outside = background ? undefined : await warningsOutside(context, analysis, paths);
  const losses = origin === 'model' ? await lossesBy(context, analysis, paths) : [];
  return { reasons: [...(outside ?? []), ...losses], leavesSandbox: outside !== undefined };
}

/** Takes a command through the rules and, where they don't settle it, to the user. */
export async function approve(context: NodeContext, request: CommandRequest): Promise<Decision> {
  const { session } = context;
  const { command, origin, note, background, keep } = request;
  const analysis = analyseCommand(command);
  // A rule that allows a command doesn't allow it to outlive the session.
  const policy = { ...policyOf(context), ...(keep && { allow: [], saved: [] }) };
  const { reasons, leavesSandbox } = await beyondSandbox(context, request, analysis);
  const { deniedBy, warnings, notes = [], always, ...judged } = judge(analysis, origin, policy, reasons);
  const mayWrite = !onlyReads(analysis);
  const isPlainQuestion = judged.ruling === 'ask' && !warnings?.length && !notes.length && !background;
  const reads =
    isPlainQuestion && !mayWrite && (await (await import('./project-reads.ts')).onlyReadsProject(context, analysis));
  const isAllowed = !reasons.length && (request.isApproved || (reads && readSaved(session).reads));
  const ruling = judged.ruling === 'ask' && isAllowed ? 'allow' : judged.ruling;
  const needsCheckpoint = request.checkpoint ?? (takesCheckpoint(request) && mayWrite);
  const undoNote = ruling === 'ask' && needsCheckpoint ? await checkpointWarning(context) : undefined;
  const verdict = await context.confirm({
    kind: 'command',
    prompt: 'Execute this command?',
    subject: command,
    ruling,
    warnings,
    notes: [note, ...notes, background ? IN_BACKGROUND : undoNote, keep ? KEPT : undefined].filter(
      (line) => line !== undefined,
    ),
    always: always && `${listed(always)} ${always.length > 1 ? 'here' : 'in this project'} (harmless forms only)`,
    reads: reads || undefined,
    all: ruling === 'ask' && !reasons.length ? request.all?.count() : undefined,
  });

  if (verdict.status !== 'approved') {
    const refusal = { ...notApproved(verdict), command };
    if (verdict.status !== 'denied') return { refusal };
    return {
      refusal: { ...refusal, summary: `Denied by "${deniedBy}"`, result: `${refusal.result} Rule: ${deniedBy}` },
    };
  }
  if (verdict.always && always) remember(session, { allow: always });
  if (verdict.reads && reads) remember(session, { allow: [], reads });
  if (verdict.all) request.all?.approve();
  const { approval } = verdict;
  if (approval.text === command) return { approval, needsCheckpoint, mayWrite, leavesSandbox };

  // The user wrote the new text, so only a deny rule can still stand in its way, or a way out of the sandbox
  // that they have not been told of.
  const edited = analyseCommand(approval.text);
  const now = await beyondSandbox(context, { ...request, origin: 'user' }, edited);
  if (judge(edited, 'user', policyOf(context)).deniedBy || now.reasons.some((reason) => !reasons.includes(reason)))
    return approve(context, { ...request, command: approval.text });
  return {
    approval,
    needsCheckpoint: takesCheckpoint(request) && !onlyReads(edited),
    mayWrite: !onlyReads(edited),
    leavesSandbox: now.leavesSandbox,
  };
}
