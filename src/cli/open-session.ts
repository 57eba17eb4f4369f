import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { LocalSession } from '../client/local-link.ts';
import { errorOf } from '../client/requests.ts';
import { settingsNotices, untrustedNotice } from '../config/load.ts';
import { otherAgent } from '../config/settings.ts';
import type { Intent } from '../protocol/intents.ts';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import type { SessionFlags } from './flags.ts';
import { settingsFor, startedWith } from './invocation.ts';
import { canShowDashboard, printError, printLine } from './stdio.ts';

export interface SessionRequest {
  flags: SessionFlags;
  /** What to start on. */
  intent?: Intent;
  /** Whether standard input has gone into the prompt, and so can't answer questions. */
  usedStdin?: boolean;
}

/** A folder that was renamed is recognised. One that was copied or moved to another disk is not, so the user says. */
async function folderToResumeIn(cwd: string): Promise<string> {
  if (existsSync(cwd) || !process.stdin.isTTY) return cwd;
  const { askYesOrNo } = await import('../plain/ask.ts');
  if (await askYesOrNo(oneLine(`This session's folder, ${cwd}, is gone. Is ${process.cwd()} the same project?`)))
    return process.cwd();
  return cwd;
}

async function sessionFor(flags: SessionFlags): Promise<LocalSession> {
  const name = flags.resume ?? (flags.continue ? 'last' : undefined);
  if (typeof name !== 'string')
    return startedWith({ id: (await import('../journal/folders.ts')).newSessionId(), cwd: process.cwd() }, flags);
  const { id, cwd, agent } = (await import('../journal/catalogue.ts')).findSession(name, process.cwd());
  return startedWith({ id, cwd: await folderToResumeIn(cwd), agent }, flags);
}

/** Starts or resumes a session, in the viewer that suits the flags and the terminal. */
export async function openSession({ flags, intent, usedStdin }: SessionRequest): Promise<void> {
  if (flags.detach && !intent) throw new UsageError('--detach needs something to do: give it a prompt.');
  const { json } = flags;
  const isDry = intent?.type === 'run_plan' && intent.isDry;
  const hasDashboard = !flags.plain && !json && !flags.detach && !isDry && canShowDashboard();
  if (flags.resume === true) {
    if (!hasDashboard)
      throw new UsageError('Name the session, as in "--resume last". "wilk tasks list" shows them all.');
    const resume = await (await import('./viewers/picker.ts')).pickSessionToResume(settingsFor(process.cwd()).settings);
    return resume === undefined ? undefined : openSession({ flags: { ...flags, resume }, intent, usedStdin });
  }
  const session = await sessionFor(flags);
  const loaded = { ...settingsFor(session.cwd, flags), settings: session.invocation().settings };
  const agent = otherAgent(loaded.settings.with);
  if (agent) {
    // The agent may be one that only the project's settings name.
    const naming = loaded.untrusted.find(({ values }) => values.acp_agents?.[agent]);
    if (naming && !loaded.settings.acp_agents[agent]) throw new UsageError(untrustedNotice(naming));
    const found = (await import('../config/acp-agents.ts')).requireAgent(session.invocation(), agent, session.cwd);
    // The dashboard asks.
    if (!hasDashboard && !loaded.settings['commands.sandbox'])
      (await import('../config/agent-trust.ts')).requireTrust(found, session.cwd);
  }
  if (loaded.settings['commands.sandbox'])
    (await import('../exec/sandbox/programs.ts')).requireSandbox(session.invocation().env);
  const isNight = flags.unattended && (!intent || intent.type === 'prompt' || intent.type === 'run_plan');
  const needsBranch = flags.branch !== undefined || isNight || (intent?.type === 'run_plan' && intent.jobs);
  // Before a dashboard opens, so that it is exit code 2.
  if (needsBranch) await (await import('../git/repository.ts')).Repository.around(session.cwd, process.env);
  if (flags.memory) (await import('../journal/memory-file.ts')).readMemoryFile(resolve(flags.memory));
  if (intent?.type === 'prompt' && !json) (await import('./message-history.ts')).historyFor(session).add(intent.text);
  if (hasDashboard)
    return (await import('./viewers/dashboard.ts')).showLocalDashboard({ session, flags, intent }, loaded);
  for (const notice of settingsNotices(loaded)) printError(notice);
  if (!needsBranch) void (await import('./same-folder.ts')).warnOfSameFolder(session, printError);
  const isRehearsed = (intent?.type === 'run_plan' || intent?.type === 'reply') && needsBranch;
  if (isRehearsed && (isDry ? flags.unattended && !json : flags.detach)) return launch(session, intent, isDry);
  if (flags.detach && intent && !isDry) return startDetached(session, intent);
  const isLanding = intent?.type === 'land';
  await (
    await import('./viewers/plain.ts')
  ).showPlain(session, { intent, usedStdin, flags, json, isQuiet: isLanding, hasNoReport: isLanding });
}

async function launch(session: LocalSession, intent: Intent, isDry?: boolean): Promise<void> {
  const link = new (await import('../client/local-link.ts')).LocalLink(session);
  const viewer = new (await import('../plain/launch.ts')).LaunchViewer(link, process.stderr);
  process.once('SIGINT', () => void link.send({ type: 'interrupt' }));
  try {
    process.exitCode = await viewer.start(intent);
    if (isDry) await link.send({ type: 'stop', onlyIfAlone: true });
    else if (!process.exitCode) printLine(session.id);
  } finally {
    link.close();
  }
}

async function startDetached(session: LocalSession, intent: Intent): Promise<void> {
  const link = new (await import('../client/local-link.ts')).LocalLink(session);
  const reply = await link.send(intent);
  link.close();
  if (!reply.ok) throw errorOf(reply);
  for (const line of reply.items ?? []) printError(line);
  printLine(session.id);
}
