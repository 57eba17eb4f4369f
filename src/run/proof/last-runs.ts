// When each check last ran, which decides whether it is due again, and whether there is time for that now.
import { resolve } from 'node:path';
import { perSession, type Session, type WorkContext } from '../../runtime/context.ts';
import { wasIgnored } from '../../workspace/checkpoints/compare.ts';
import { statsOf } from '../../files/paths.ts';
import { baselineOf } from './baseline.ts';
import type { CheckRun } from './run-check.ts';

/** Rounds are free until they have taken this long in a turn, and then add this share to the rest of its time. */
const FREE_MS = 10_000;
const SHARE = 0.25;

interface LastRun {
  /** How many changes the baseline had seen. */
  changes: number;
  /** Where the baseline's history went on from. */
  moment: number;
  stamp: string;
  ms: number;
  hasPassed: boolean;
}

export const lastRunsOf = perSession(() => new Map<string, LastRun>());

/** Snapshots leave out ignored files, so those that a check names, such as `dist/main.js`, are looked at too. */
function stampOf({ workspace: { root, snapshots } }: WorkContext, command: string): string {
  const { latest } = snapshots;
  const isIgnored = (word: string): boolean =>
    latest !== undefined && (wasIgnored(latest, word) || wasIgnored(latest, `${word}/`));
  const words = command.split(/[\s'"=<>;|&()]+/).map((word) => word.replace(/^\.\//, ''));
  const stamps = words.filter(isIgnored).map((word) => {
    const stats = statsOf(resolve(root, word));
    return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : Boolean(stats);
  });
  return stamps.join();
}

/** Says that a command has just run on the files as they are, so that the next round can pass over it. */
export function noteRun(context: WorkContext, run: Pick<CheckRun, 'command' | 'ms' | 'verdict'>): void {
  const baseline = baselineOf(context.session);
  lastRunsOf(context.session).set(run.command, {
    changes: baseline.changedBy.length,
    moment: baseline.nextMoment(context.workspace),
    stamp: stampOf(context, run.command),
    ms: run.ms,
    hasPassed: run.verdict === 'passed',
  });
}

export function isDue(context: WorkContext, command: string): boolean {
  const last = lastRunsOf(context.session).get(command);
  return last?.changes !== baselineOf(context.session).changedBy.length || last.stamp !== stampOf(context, command);
}

/** The steps that have changed files since a command last ran. Null stands for other work. */
export function suspectsFor(session: Session, command: string): (string | null)[] {
  return [...new Set(baselineOf(session).changedBy.slice(lastRunsOf(session).get(command)?.changes ?? 0))];
}

/** Whether a round that would take `expected` fits, after rounds that took `spent` of the turn's `elapsed`, all in ms. */
export function isAffordable(expected: number, spent: number, elapsed: number): boolean {
  return spent < FREE_MS || spent + expected <= FREE_MS + (elapsed - spent) * SHARE;
}

const spendingOf = perSession((): { turn?: string; ms: number } => ({ ms: 0 }));

/** The time that rounds have taken in this turn. */
export function spentOnRounds(session: Session): { ms: number } {
  const [spent, turn] = [spendingOf(session), session.state.turn?.node.id];
  return spent.turn === turn ? spent : Object.assign(spent, { turn, ms: 0 });
}

export function hasTimeFor(session: Session, commands: readonly string[]): boolean {
  const expected = commands.reduce((sum, command) => sum + (lastRunsOf(session).get(command)?.ms ?? 0), 0);
  return isAffordable(expected, spentOnRounds(session).ms, Date.now() - (session.state.turn?.node.startTime ?? 0));
}
