import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { RenderLoop } from '../../../widgets/render-loop.ts';
import type { Link } from '../../client/link.ts';
import type { LocalSession } from '../../client/local-link.ts';
import { untrustedNotice, type LoadedSettings } from '../../config/load.ts';
import type { SettingsFile } from '../../config/read.ts';
import { otherAgent, type Settings } from '../../config/settings.ts';
import { describeValues, guardedValues, trust } from '../../config/trust.ts';
import { restoreDraft, sendIntent } from '../../dashboard/actions/send.ts';
import { Dashboard } from '../../dashboard/dashboard.ts';
import type { Mode } from '../../protocol/events.ts';
import type { Intent } from '../../protocol/intents.ts';
import { modeOf, withSwitches } from '../../protocol/mode.ts';
import { exitCodeOf, resultOf } from '../../plain/result.ts';
import type { NextSession } from '../../session/slash.ts';
import type { SessionFlags } from '../flags.ts';
import { settingsFor } from '../invocation.ts';
import { branchReaderOver, lazyBranchReader } from '../read-branch.ts';
import { printLine } from '../stdio.ts';
import { createRenderLoop } from './screen.ts';

/** False if the user cancels. */
async function askForTrust({ questions, screen }: Dashboard, file: SettingsFile): Promise<boolean> {
  const notes = [`${file.path} sets what a project may set only with your trust:`];
  const asked = questions.confirm({
    prompt: 'Trust these settings?',
    subject: describeValues(guardedValues(file)).join('\n'),
    notes,
  });
  screen.loop.drawNow();
  const answer = await asked;
  if (answer) trust(file);
  else screen.take({ kind: 'notice', level: 'warning', text: untrustedNotice(file) });
  return answer !== undefined;
}

/** For the session's other agent, if it works outside the sandbox. False if the user cancels. */
async function askForAgentsTrust({ questions, screen }: Dashboard, session: LocalSession): Promise<boolean> {
  const { settings } = session.invocation();
  const name = otherAgent(settings.with);
  if (!name || settings['commands.sandbox']) return true;
  const { describeAgentFile, trustAgentFile, untrustedAgentFiles } = await import('../../config/agent-trust.ts');
  const known = (await import('../../config/acp-agents.ts')).knownAs(settings, name);
  const files = known ? untrustedAgentFiles(session.cwd, [known]) : [];
  if (!files.length) return true;
  const asked = questions.confirm({
    prompt: 'Trust these settings?',
    subject: files.flatMap((file) => [relative(session.cwd, file.path), ...describeAgentFile(file)]).join('\n'),
    notes: [`${name} starts programs by these files of the project, so it needs your trust, or the sandbox:`],
  });
  screen.loop.drawNow();
  const answer = await asked;
  if (answer) files.forEach(trustAgentFile);
  return answer !== undefined;
}

/** Shows the dashboard until the user leaves it. */
async function run(dashboard: Dashboard, begin?: () => Promise<void>): Promise<NextSession | undefined> {
  await dashboard.screen.loop.open(dashboard);
  const opened = dashboard.open().then(begin);
  const next = await Promise.race([dashboard.left, opened.then(() => dashboard.left)]);
  (await dashboard.open()).close();
  return next;
}

/** Says how to come back, unless nothing has happened. */
function farewell({ screen }: Dashboard, comeBack: string): string | undefined {
  const { state, hasEngine } = screen.view;
  const isGoingOn = hasEngine && (state.isWorking || state.hasLiveJobs);
  return state.turn && `${isGoingOn ? 'The work goes on. Come back with' : 'Carry on with'}: ${comeBack}`;
}

/** `wilk plan new` is over once its plan has been declined. */
function leaveIfNothingRan(dashboard: Dashboard): void {
  const { state } = dashboard.screen.view;
  dashboard.onTurnEnd = undefined;
  if (state.turn?.status !== 'completed' || state.turn.touchedPlan || state.queue.length) return;
  void dashboard.request({ type: 'stop', onlyIfAlone: true }).then(() => dashboard.leave());
}

export interface Visit {
  session: LocalSession;
  flags?: SessionFlags;
  /** What to start on. */
  intent?: Intent;
}

/** `earlier` is the dashboard that this one replaces. */
async function visit(
  loop: RenderLoop,
  { session, flags, intent }: Visit,
  { settings, untrusted, faults }: LoadedSettings,
  earlier?: Dashboard,
): Promise<{ dashboard: Dashboard; next?: NextSession }> {
  const modeOfNow = (read: Settings): Mode =>
    modeOf({ settings: withSwitches(read, session.switches), env: process.env as Record<string, string> });
  let mode = modeOfNow(settings);
  const dashboard = new Dashboard(loop, {
    settings,
    mode: () => mode,
    isLocal: true,
    readBranch: lazyBranchReader(),
    cwd: session.cwd,
    exportTo: async (file) => (await import('../commands/tasks-export.ts')).exportOpenSession(session, file),
    agentsAtHand: async () =>
      (await import('../../config/acp-agents.ts')).agentsAtHand(session.invocation(), session.cwd),
    connect: async () => new (await import('../../client/local-link.ts')).LocalLink(session),
  });
  const { screen, composer } = dashboard;
  composer.buffer.set(earlier?.composer.buffer.text ?? '');
  if (earlier) screen.flash = farewell(earlier, `/resume ${earlier.screen.view.state.id}`);
  if (intent?.type === 'new_plan') dashboard.onTurnEnd = () => leaveIfNothingRan(dashboard);
  const next = await run(dashboard, async () => {
    composer.history.project = (await import('../message-history.ts')).historyFor(session);
    const ownsSettings = session.takesOver || !screen.view.hasEngine;
    for (const text of faults) screen.take({ kind: 'notice', level: 'warning', text });
    let goesOn = true;
    for (const file of ownsSettings ? untrusted : []) goesOn &&= await askForTrust(dashboard, file);
    if (ownsSettings) goesOn &&= await askForAgentsTrust(dashboard, session);
    if (untrusted.length) mode = modeOfNow(session.invocation().settings);
    if (intent && goesOn) await sendIntent(dashboard, intent);
    else if (intent) restoreDraft(dashboard, intent);
    // An empty `switch` only sends this invocation's settings to the running engine.
    else if (session.takesOver && screen.view.hasEngine) await dashboard.request({ type: 'switch' });
    loop.drawNow();
    // Last, so that the launch doesn't wait for it.
    const isOnBranch =
      flags?.branch ??
      screen.view.state.record.branch ??
      flags?.unattended ??
      (intent?.type === 'run_plan' && intent.jobs);
    if (isOnBranch || !session.takesOver) return;
    await (
      await import('../same-folder.ts')
    ).warnOfSameFolder(session, (text) => {
      screen.take({ kind: 'notice', level: 'warning', text });
      loop.drawSoon();
    });
  });
  return { dashboard, next };
}

/** Shows a session, and those that /new and /resume lead to. Gives the first dashboard and the last. */
export async function visitSessions(
  loop: RenderLoop,
  start: Visit,
  loaded: LoadedSettings,
): Promise<[first: Dashboard, last: Dashboard]> {
  let { dashboard, next } = await visit(loop, start, loaded);
  const first = dashboard;
  for (let current = start; next;) {
    current = await (await import('../next-session.ts')).sessionAfter(current.session, next, start.flags ?? {});
    ({ dashboard, next } = await visit(loop, current, settingsFor(current.session.cwd, current.flags), dashboard));
  }
  return [first, dashboard];
}

export async function showLocalDashboard(start: Visit, loaded: LoadedSettings): Promise<void> {
  const loop = createRenderLoop(loaded.settings);
  const [first, last] = await visitSessions(loop, start, loaded).finally(() => loop.close());
  const text = farewell(last, `wilk attach ${last.screen.view.state.id}`);
  if (text) printLine(text);
  const { intent } = start;
  const { turn, isWorking } = first.screen.view.state;
  if (intent?.type === 'new_plan' && intent.output && existsSync(intent.output) && !turn?.touchedPlan)
    printLine(`To work through the plan: wilk run ${relative('.', intent.output)}`);
  if ((intent?.type === 'run_plan' || intent?.type === 'new_plan') && turn && !isWorking)
    process.exitCode = exitCodeOf(resultOf(turn));
}

/** `comeBack` is the command that reopens it. */
export async function showRemoteDashboard(link: Link, { settings }: LoadedSettings, comeBack: string): Promise<void> {
  // The local settings don't apply to the remote engine, so show the mode that its journal last recorded.
  const mode = (): Mode => dashboard.screen.view.state.mode ?? modeOf({ settings, env: {} });
  const dashboard: Dashboard = new Dashboard(createRenderLoop(settings), {
    settings,
    mode,
    isLocal: false,
    readBranch: branchReaderOver(link),
    connect: async () => link,
  });
  await run(dashboard).finally(() => dashboard.screen.loop.close());
  const text = farewell(dashboard, comeBack);
  if (text) printLine(text);
}
