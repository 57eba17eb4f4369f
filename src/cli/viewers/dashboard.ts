import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Link } from '../../client/link.ts';
import type { LocalSession } from '../../client/local-link.ts';
import { untrustedNotice, type LoadedSettings } from '../../config/load.ts';
import type { SettingsFile } from '../../config/read.ts';
import { describeValues, guardedValues, trust } from '../../config/trust.ts';
import { restoreDraft, sendIntent } from '../../dashboard/actions/send.ts';
import { Dashboard } from '../../dashboard/dashboard.ts';
import type { Mode } from '../../protocol/events.ts';
import type { Intent } from '../../protocol/intents.ts';
import { modeOf } from '../../protocol/mode.ts';
import { exitCodeOf, resultOf } from '../../report/result.ts';
import { printLine } from '../stdio.ts';
import { createRenderLoop, showScreen } from './screen.ts';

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

/** Runs until the user leaves, and then says how to come back. */
async function run(dashboard: Dashboard, comeBack: string, begin?: () => Promise<void>): Promise<void> {
  const { loop, view } = dashboard.screen;
  await showScreen(loop, dashboard, () => {
    const opened = dashboard.open().then(begin);
    return Promise.race([dashboard.left, opened.then(() => dashboard.left)]);
  });
  (await dashboard.open()).close();
  const { state, hasEngine } = view;
  const isGoingOn = hasEngine && (state.isWorking || state.hasLiveJobs);
  if (state.turn) printLine(`${isGoingOn ? 'The work goes on. Come back with' : 'Carry on with'}: ${comeBack}`);
}

/** `wilk plan new` is over once its plan has been declined. */
function leaveIfNothingRan(dashboard: Dashboard): void {
  const { state } = dashboard.screen.view;
  dashboard.onTurnEnd = undefined;
  if (state.turn?.status !== 'completed' || state.turn.touchedPlan || state.queue.length) return;
  void dashboard.request({ type: 'stop', onlyIfAlone: true }).then(dashboard.leave);
}

export async function showLocalDashboard(
  session: LocalSession,
  { settings, untrusted, faults }: LoadedSettings,
  intent?: Intent,
): Promise<void> {
  let mode = modeOf({ settings, env: process.env as Record<string, string> });
  const connect = async (): Promise<Link> => new (await import('../../client/local-link.ts')).LocalLink(session);
  const dashboard = new Dashboard(createRenderLoop(settings), { settings, mode: () => mode, isLocal: true, connect });
  const { view } = dashboard.screen;
  if (intent?.type === 'new_plan') dashboard.onTurnEnd = () => leaveIfNothingRan(dashboard);
  await run(dashboard, `wilk attach ${session.id}`, async () => {
    const ownsSettings = session.takesOver || !view.hasEngine;
    for (const text of faults) dashboard.screen.take({ kind: 'notice', level: 'warning', text });
    let goesOn = true;
    for (const file of ownsSettings ? untrusted : []) goesOn &&= await askForTrust(dashboard, file);
    if (untrusted.length) mode = modeOf(session.invocation());
    if (intent && goesOn) await sendIntent(dashboard, intent);
    else if (intent) restoreDraft(dashboard, intent);
    // An empty `switch` only sends this invocation's settings to the running engine.
    else if (session.takesOver && view.hasEngine) await dashboard.request({ type: 'switch' });
    dashboard.screen.loop.drawNow();
  });
  const { turn, isWorking } = view.state;
  if (intent?.type === 'new_plan' && intent.output && existsSync(intent.output) && !turn?.touchedPlan)
    printLine(`To work through the plan: wilk run ${relative('.', intent.output)}`);
  if ((intent?.type === 'run_plan' || intent?.type === 'new_plan') && turn && !isWorking)
    process.exitCode = exitCodeOf(resultOf(turn));
}

/** `comeBack` is the command that reopens it. */
export function showRemoteDashboard(link: Link, { settings }: LoadedSettings, comeBack: string): Promise<void> {
  // The local settings don't apply to the remote engine, so show the mode that its journal last recorded.
  const mode = (): Mode => dashboard.screen.view.state.mode ?? modeOf({ settings, env: {} });
  const dashboard: Dashboard = new Dashboard(createRenderLoop(settings), {
    settings,
    mode,
    isLocal: false,
    connect: async () => link,
  });
  return run(dashboard, comeBack);
}
