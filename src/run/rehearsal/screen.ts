// What the night will be, in a row for each thing that the user would want to know before leaving.
import { withheldNames } from '../../config/secret-variables.ts';
import { withoutOwnKeys } from '../../config/keys.ts';
import { planChecks, stepsLeft } from '../../plan/checks.ts';
import { describeCaps } from '../../protocol/caps.ts';
import { modeOf } from '../../protocol/mode.ts';
import type { Session } from '../../runtime/context.ts';
import { formatDuration, listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { agentFor, agentsIn } from '../choices.ts';
import { countChecked, mostAtOnce } from '../preamble.ts';
import { reviewerOf } from '../review/reviewer.ts';
import { planOf } from '../session-plan.ts';
import type { FirstRun } from './first-checks.ts';
import type { Registry } from './package-managers.ts';

const LABEL_WIDTH = 10;
const MOST_NAMED = 4;

/** What the rehearsal found. */
export interface Night {
  jobs: number;
  /** Of the checks that hold for the whole plan. */
  runs: FirstRun[];
  areProjects: boolean;
  /** The command that runs before each check. */
  build?: string;
  missing: string[];
  registries: Registry[];
  warnings: string[];
}

function steps(session: Session, { jobs }: Night): string {
  const plan = planOf(session);
  const left = stepsLeft(plan);
  const own = left.filter(({ check }) => check !== null).length;
  const [checked, manual] = [countChecked(plan), left.filter(({ isManual }) => isManual).length];
  const atOnce = Math.min(jobs, mostAtOnce(plan));
  return [
    `${left.length} to do`,
    `${checked} with a check${own < checked ? ` (${checked - own} with only the plan's)` : ''}`,
    manual && `${manual} for a person`,
    atOnce > 1 && `up to ${atOnce} at once`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function worker(session: Session): string {
  const plan = planOf(session);
  const { model = 'the default model', connected } = modeOf(session.invocation);
  const asksModel = stepsLeft(plan).some((step) => step.run === null && !step.isManual && !agentFor(session, step));
  return [...(asksModel && connected ? [model] : []), ...agentsIn(session, plan)].join(', ') || 'No model is asked';
}

function checks(session: Session, { runs, areProjects, build }: Night): string | false {
  const held = planChecks(planOf(session));
  const timed = runs
    .filter(({ command }) => held.includes(command))
    .map(({ command, ms, verdict }) => {
      const took = verdict === 'none' ? 'not tried' : `${verdict === 'passed' ? '' : 'red, '}${formatDuration(ms)}`;
      return `${oneLine(command, 60)} (${took})`;
    });
  const whose = areProjects ? "The project's own" : "The plan's own";
  const first = build ? `. Every check runs after ${build}` : '';
  return timed.length > 0 && `${whose}, after each task: ${listOf(timed, MOST_NAMED)}${first}`;
}

function confinement({ invocation: { settings, unattended } }: Session): string {
  const hosts = settings['commands.hosts'];
  if (settings['commands.sandbox'])
    return `On · ${hosts.length ? `reaches ${listOf(hosts, MOST_NAMED)}` : 'no network'}`;
  return settings['commands.confirm'] && !unattended ? 'Off · commands ask first' : 'Off · commands are NOT confined';
}

function withheld({ invocation }: Session): string | false {
  const { settings } = invocation;
  const names = settings['commands.sandbox'] ? withheldNames({ settings, env: withoutOwnKeys(invocation) }) : [];
  return names.length > 0 && `${listOf(names, MOST_NAMED)} · commands.env lets one through`;
}

function packages({ invocation: { settings } }: Session, { registries }: Night): string | false {
  const refused = [...new Set(registries.flatMap((registry) => registry.refused))];
  const unknown = registries.filter(({ hosts }) => !hosts.length).map(({ manager }) => manager);
  // Several flags get a line of their own, so that they can be copied whole.
  const gap = refused.length > 1 ? `\n${' '.repeat(LABEL_WIDTH)}` : ' ';
  if (refused.length)
    return `Steps can't add any without${gap}${refused.map((host) => `--allow-host ${host}`).join(' ')}`;
  if (!unknown.length) return registries.length > 0 && 'Steps can add them';
  return settings['commands.hosts'].length
    ? `Steps can add them if those hosts are all that ${unknown.join(' and ')} needs`
    : `Steps can't add any without --allow-host for the registry of ${unknown.join(' and ')}`;
}

/** A heading, and then a label and its text on each line. */
export function describeNight(session: Session, night: Night): string {
  const { invocation } = session;
  const rows = {
    Steps: steps(session, night),
    Worker: `${worker(session)} · ${describeCaps(invocation)}`,
    Reviewer: invocation.settings.review && `${reviewerOf(session).name}, for each step that a worker does`,
    Checks: checks(session, night),
    Sandbox: confinement(session),
    Withheld: withheld(session),
    Packages: packages(session, night),
  };
  return [
    `${invocation.unattended ? 'Unattended on' : 'On'} ${planOf(session).source?.branch}`,
    ...Object.entries(rows).flatMap(([label, text]) => (text ? label.padEnd(LABEL_WIDTH) + text : [])),
  ].join('\n');
}
