import type { Invocation } from '../../protocol/intents.ts';
import { existing } from '../../exec/sandbox/mounts.ts';
import { isWithin, resolveLinks } from '../../files/paths.ts';
import { locate, type Location } from '../../workspace/location.ts';
import { runsLater } from '../../files/sensitive.ts';
import { fileCheckpointWarning } from '../../runtime/checkpoints.ts';
import { perSession, type NodeContext, type Session, type WorkContext } from '../../runtime/context.ts';
import { notApproved, type Outcome } from '../../runtime/outcome.ts';
import { hostOf, projectSandbox } from '../commands/confine.ts';

const OUTSIDE = 'this path is outside the project';
const SECRET = 'this path may hold secrets';

/**
 * The invocations in which the user answered "always". Each is known by its environment, which a switch of model or
 * mode keeps and a resume replaces.
 */
const alwaysAllowed = new WeakSet<Invocation['env']>();

/** Such as the full output of a command. */
export function isSessionFile(session: Session, file: Location): boolean {
  return isWithin(resolveLinks(session.folder), file.real);
}

/** The folders of the skills that the model was told of. A file there is not outside the project, wherever it is. */
export const skillFoldersOf = perSession(() => new Set<string>());

const isOfSkill = ({ session }: WorkContext, { real }: Location): boolean =>
  [...skillFoldersOf(session)].some((folder) => isWithin(folder, real));

/** From a worktree, a path in the user's checkout means the worktree's file, unless it is of a skill that git doesn't track. */
export function locateToRead(context: WorkContext, asked: string): Location {
  const asItIs = locate(context.workspace.root, asked);
  return isOfSkill(context, asItIs) ? asItIs : context.workspace.locate(asked);
}

/** A link is shown with where it leads. */
export function describeFile({ name, path }: Location): string {
  return name === path ? name : `${name} → ${path}`;
}

/** Asks if need be, and starts the node. Gives an outcome only if the read must not happen. */
export async function confirmRead(context: NodeContext, file: Location, prompt: string): Promise<Outcome | undefined> {
  const isOutside = file.isOutside && !isOfSkill(context, file);
  const warnings = [isOutside && OUTSIDE, file.isSecret && SECRET].filter((warning) => warning !== false);
  if (warnings.length && !isSessionFile(context.session, file)) {
    const notes = ['What is read goes to the model.'];
    const subject = describeFile(file);
    const verdict = await context.confirm({ kind: 'action', prompt, subject, warnings, notes, ruling: 'ask' });
    if (verdict.status !== 'approved') return notApproved(verdict);
  }
  context.start();
  return undefined;
}

/** The sandbox's guard, such as on the hooks that `core.hooksPath` names, holds for the file tools too. */
async function guardedPaths({ session, workspace }: NodeContext): Promise<string[]> {
  if (!session.invocation.settings['commands.sandbox'] || workspace.worktree) return [];
  return (await projectSandbox(session)).guarded()?.paths.flatMap((path) => [path, ...existing([path])]) ?? [];
}

function warningsForWrite(file: Location, guarded: string[] = []): string[] {
  const isGuarded = guarded.some((path) => isWithin(path, file.real));
  return [
    file.isOutside && OUTSIDE,
    (isGuarded || [file.name, file.path].some(runsLater)) && 'this file can make code run later, unasked',
  ].filter((warning) => warning !== false);
}

/** A file with a warning is covered by neither "always" nor the sandbox. */
function writeAsks({ invocation }: Session, file: Location, guarded?: string[]): boolean {
  const { 'files.confirm': confirms, 'commands.sandbox': isSandboxed } = invocation.settings;
  if (warningsForWrite(file, guarded).length) return confirms || isSandboxed;
  return confirms && !isSandboxed && !alwaysAllowed.has(invocation.env);
}

/** A failed or empty write shows no diff, but its result tells the model whether it guessed the file's text. */
export async function confirmFailedWrite(context: NodeContext, file: Location): Promise<Outcome | undefined> {
  // Where writes need no approval, a successful one would reveal the same.
  if (!writeAsks(context.session, file)) return undefined;
  return confirmRead(context, file, 'This write changes nothing. Tell the model why?');
}

/** As `confirmRead`, for a write. */
export async function confirmWrite(
  context: NodeContext,
  files: Location[],
  diff: string,
): Promise<Outcome | undefined> {
  const guarded = await guardedPaths(context);
  const warnings = [...new Set(files.flatMap((file) => warningsForWrite(file, guarded)))];
  const asks = files.some((file) => writeAsks(context.session, file, guarded));
  const note = asks && (await fileCheckpointWarning(context));
  const verdict = await context.confirm({
    kind: 'write',
    prompt: 'Apply this change?',
    subject: diff,
    warnings,
    notes: note ? [note] : [],
    always: warnings.length ? undefined : 'writes in this project, for this session',
    ruling: asks ? 'ask' : 'allow',
  });
  if (verdict.status !== 'approved') return notApproved(verdict);
  if (warnings.length && context.session.invocation.settings['commands.sandbox']) {
    const host = await hostOf(context);
    for (const { real } of files) host.allowWrite?.(real);
  }
  if (verdict.always) alwaysAllowed.add(context.session.invocation.env);
  context.start();
  return undefined;
}
