import { resolve } from 'node:path';
import type { LocalSession } from '../client/local-link.ts';
import { errorOf } from '../client/requests.ts';
import { settingsNotices } from '../config/load.ts';
import type { Intent } from '../protocol/intents.ts';
import { UsageError } from '../text/errors.ts';
import type { SessionFlags } from './flags.ts';
import { invocationFor, settingsFor } from './invocation.ts';
import { canShowDashboard, printError, printLine } from './stdio.ts';

export interface SessionRequest {
  flags: SessionFlags;
  /** What to start on. */
  intent?: Intent;
  /** Whether standard input has gone into the prompt, and so can't answer questions. */
  usedStdin?: boolean;
}

async function sessionFor(flags: SessionFlags): Promise<LocalSession> {
  const name = flags.resume ?? (flags.continue ? 'last' : undefined);
  const { id, cwd } =
    name === undefined
      ? { id: (await import('../journal/folders.ts')).newSessionId(), cwd: process.cwd() }
      : (await import('../journal/catalogue.ts')).findSession(name, process.cwd());
  return { id, cwd, takesOver: true, invocation: () => invocationFor(cwd, flags) };
}

/** Starts or resumes a session, in the viewer that suits the flags and the terminal. */
export async function openSession({ flags, intent, usedStdin }: SessionRequest): Promise<void> {
  if (flags.detach && !intent) throw new UsageError('--detach needs something to do: give it a prompt.');
  const session = await sessionFor(flags);
  const loaded = settingsFor(session.cwd, flags);
  if (loaded.settings['commands.sandbox'])
    (await import('../workspace/sandbox/programs.ts')).requireSandbox(session.invocation().env);
  const needsBranch = flags.branch !== undefined || (intent?.type === 'run_plan' && (flags.unattended || intent.jobs));
  // Before a dashboard opens, so that it is exit code 2.
  if (needsBranch) await (await import('../workspace/git/repository.ts')).Repository.around(session.cwd, process.env);
  if (flags.memory) (await import('../journal/memory-file.ts')).readMemoryFile(resolve(flags.memory));
  const { planChanges, json = planChanges } = flags;
  if (!flags.plain && !json && !flags.detach && canShowDashboard()) {
    return (await import('./viewers/dashboard.ts')).showLocalDashboard(session, loaded, intent);
  }
  for (const notice of settingsNotices(loaded)) printError(notice);
  if (flags.detach && intent) return startDetached(session, intent);
  await (await import('./viewers/plain.ts')).showPlain(session, { intent, usedStdin, json, planChanges });
}

async function startDetached(session: LocalSession, intent: Intent): Promise<void> {
  const link = new (await import('../client/local-link.ts')).LocalLink(session);
  const reply = await link.send(intent);
  link.close();
  if (!reply.ok) throw errorOf(reply);
  for (const line of reply.items ?? []) printError(line);
  printLine(session.id);
}
