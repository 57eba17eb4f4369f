// The report's last lines: what to type now.
import { relative } from 'node:path';
import type { BranchFacts } from '../protocol/branch-facts.ts';
import type { SessionState } from '../session/state.ts';
import { isQuestioned } from '../session/step-marks.ts';
import { formatSpan, listOf, plural } from '../text/format.ts';
import { quoteWord } from '../text/shell.ts';
import type { RunReport } from './report.ts';
import type { ReportRow } from './rows.ts';

export interface NextCommand {
  command: string;
  about: string;
}

export type NextCommands = Partial<Record<'attach' | 'reply' | 'accept' | 'restore' | 'again' | 'land', NextCommand>>;

/** As `--max-time` takes it, in one unit. */
function asAge(ms: number): string {
  const span = formatSpan(ms);
  return /^\d+[smh]$/.test(span) ? span : `${Math.ceil(ms / 1000)}s`;
}

/** The command that made the run. */
function runCommandOf({ cwd, plan, record }: SessionState): string | undefined {
  if (!plan?.source) return undefined;
  const { path, save, checks = [], only, skip, hasNoProjectChecks } = plan.source;
  const { unattended, sandbox, confirm, maxCost, maxTime, maxSteps, flags = [] } = record.launch?.mode ?? {};
  const jobs = record.launch?.jobs ?? 1;
  const words = [
    'wilk',
    'run',
    relative(cwd, path),
    ...(record.branch ? ['--branch', record.branch] : [!save && '--no-save']),
    unattended && '--unattended',
    ...(jobs > 1 ? ['--jobs', `${jobs}`] : []),
    sandbox ? !unattended && '--sandbox' : confirm === false && '--no-confirm',
    ...flags,
    ...(maxCost === undefined ? [] : ['--max-cost', `${maxCost}`]),
    ...(maxTime === undefined ? [] : ['--max-time', asAge(maxTime)]),
    ...(maxSteps === undefined ? [] : ['--max-steps', `${maxSteps}`]),
    ...checks.flatMap((check) => ['--check', check]),
    hasNoProjectChecks && '--no-project-checks',
    ...(only ? ['--only', only.join()] : []),
    ...(skip ? ['--skip', skip.join()] : []),
  ];
  return words.flatMap((word) => (word ? quoteWord(word) : [])).join(' ');
}

function repliesTo(needing: readonly ReportRow[], flag: string): NextCommands {
  const ofWorkers = needing.filter(({ isManual }) => !isManual);
  const first = ofWorkers.find(({ mark }) => mark === 'blocked') ?? ofWorkers[0];
  const doubted = needing.find(({ mark }) => isQuestioned(mark));
  const [words, about] = first?.mark === 'blocked' ? ['your answer', 'it goes on'] : ['what to do', 'it tries again'];
  return {
    ...(first && { reply: { command: `wilk reply ${first.id} "<${words}>"${flag}`, about } }),
    ...(doubted && { accept: { command: `wilk reply ${doubted.id} --accept${flag}`, about: 'it is right as it is' } }),
  };
}

function landingOf({ steps, needsYou, merge, base }: RunReport, name: string): NextCommands {
  const landed = steps.filter(({ commit, status }) => commit && status !== 'TODO');
  if (!landed.length || merge === 'merged') return {};
  const unsettled = landed
    .filter(({ id, status }) => status === 'COMPLETED' && needsYou.includes(id))
    .map(({ id }) => id);
  const taking = `take ${plural(landed.length, 'step')}${base ? ` into ${base}` : ''}`;
  const about = unsettled.length
    ? `once you have settled ${listOf(unsettled, 2)}`
    : merge === 'conflicts'
      ? `have the conflicts resolved, and ${taking}`
      : taking;
  return { land: { command: `wilk land${name}`, about } };
}

/** `needing` are the rows that need a person. */
export function nextOf(
  state: SessionState,
  report: RunReport,
  needing: readonly ReportRow[],
  facts?: BranchFacts,
): NextCommands {
  const { branch, steps, merge } = report;
  const attach = `wilk attach ${state.id}`;
  if (state.plan?.range) return {};
  if (state.isWorking) return { attach: { command: attach, about: 'watch it' } };
  const left = steps.filter(({ status, skipped }) => status !== 'COMPLETED' && !skipped);
  // A blocked step would only ask again, and a reply to it starts those that wait.
  const onlyAsk = branch && needing.length && left.every(({ status }) => status === 'BLOCKED');
  const run = left.length && !onlyAsk ? runCommandOf(state) : undefined;
  const look = needing.length ? { attach: { command: attach, about: 'see diffs and output' } } : {};
  const again = run ? { again: { command: run, about: `do the ${left.length} left` } } : {};
  if (!branch) return { ...look, ...again };
  const name = quoteWord(branch);
  if (facts && !facts.exists && merge !== 'merged')
    return facts.tip
      ? { restore: { command: `git branch ${name} ${facts.tip.slice(0, 12)}`, about: 'bring it back' } }
      : again;
  const [flag, argument] = facts?.isDefault ? ['', ''] : [` --branch ${name}`, ` ${name}`];
  const isEmpty = facts !== undefined && merge === null;
  return { ...look, ...again, ...repliesTo(needing, flag), ...(!isEmpty && landingOf(report, argument)) };
}
