// Runs one check for the prover, as a command of the session: approved, shown and journalled like any other.
import { environmentFor } from '../exec/environment.ts';
import { startShell } from '../exec/shell.ts';
import { removeAll } from '../files/remove.ts';
import { commandsLeft } from '../plan/checks.ts';
import { withoutInspections } from '../proof/check-text.ts';
import { fateOfOutput, withTrueVerdict } from '../proof/pipes.ts';
import { namesOf, type TestCase } from '../proof/results/cases.ts';
import type { Recording } from '../proof/results/recording.ts';
import type { CheckRun, Purpose, RunOptions } from '../proof/trees.ts';
import type { NodeContext, Session, WorkContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { oneLine } from '../text/sanitise.ts';
import { commandNode, runCommand } from '../tools/command.ts';
import type { CommandRequest } from '../tools/commands/approve.ts';
import type { Launcher } from '../tools/commands/execute.ts';
import { withFirstError } from '../workspace/output/error-lines.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Planner } from './planner.ts';
import { planOf } from './session-plan.ts';

/** A check can hang on other files, so there it gets this many times as long as it took, or the least. */
const TIMES_AS_LONG = 4;
const LEAST_SECONDS = 30;

const launcherFor = (recording?: Recording): Launcher => ({
  environment: (command, cwd, env) => environmentFor(command, cwd, recording?.environment(env) ?? env),
  binds: recording && [{ source: recording.folder, path: recording.folder, isWritable: true }],
  start(approval, options) {
    const onData = (chunk: Buffer): void => {
      recording?.add(chunk);
      options.onData(recording?.withoutNoise(chunk) ?? chunk);
    };
    return startShell({ ...approval, text: withTrueVerdict(approval.text) }, { ...options, onData });
  },
});

/** None for a check that can run no test, or whose verdict could change with what a runner prints. */
async function recordingFor(session: Session, workspace: Workspace, command: string): Promise<Recording | undefined> {
  if (!withoutInspections(command) || fateOfOutput(command) === 'used') return undefined;
  const { Recording } = await import('../proof/results/recording.ts');
  return new Recording(session.folder, workspace.root, workspace.seenRoot, command);
}

const TRIAL_SUMMARIES = {
  earlier_tests: { passed: 'Passes with the earlier tests', failed: 'Fails with the earlier tests' },
  earlier_code: { passed: 'Passes without this step too', failed: 'Fails without this step, as it should' },
  spoilt_code: { passed: "Never reads this step's work", failed: "Reads this step's work" },
};

export type Asking = Pick<CommandRequest, 'origin' | 'isApproved' | 'all' | 'note'>;

/** For whom checks are run. */
export interface CheckTerms {
  context: WorkContext;
  /** A node for all of them, in place of one each. */
  node?: NodeContext;
  hasNoCheckpoint?: boolean;
  /** In place of the usual limit. */
  timeoutSeconds?: number;
  /** How the first run of a check is asked for. Its trials need no question. */
  asking(command: string): Asking;
}

/** Where one is run. */
export interface CheckPlace extends Pick<CommandRequest, 'around' | 'checkpoint'> {
  workspace: Workspace;
}

/** What makes a command's question one about the plan's file, which offers "all". */
export function asFileCommand({ session, approved }: Planner, command: string): Asking {
  if (approved.has(command)) return { origin: 'plan', isApproved: true };
  const plan = planOf(session);
  if (session.state.run.status !== 'running') return { origin: 'plan' };
  const all = {
    count: () => commandsLeft(plan).length,
    approve: () => commandsLeft(plan).forEach((left) => approved.add(left.command)),
  };
  return { origin: 'plan', all };
}

/** In seconds. A check's first run has none, unless nobody is there to end one that hangs. */
export function timeLimitOf({ invocation }: Session, usualMs?: number): number | undefined {
  if (usualMs !== undefined) return Math.max(LEAST_SECONDS, Math.ceil((usualMs * TIMES_AS_LONG) / 1000));
  return invocation.unattended ? invocation.settings['commands.timeout_s'] : undefined;
}

/** A few words on why a check failed: a test by its name, where the runner gave one. */
export function causeOfFailure({ summary, output, command, tests = [] }: CheckRun): string {
  const [first, ...others] = namesOf(tests, 'failed');
  if (!first) return withFirstError(summary, output, command);
  return `"${oneLine(first, 80)}" ${others.length ? `and ${others.length} more fail` : 'fails'} · ${summary}`;
}

function verdictOf({ status, exitCode }: Outcome): 'passed' | 'failed' | 'none' {
  return status === 'skipped' || status === 'interrupted' ? 'none' : exitCode === 0 ? 'passed' : 'failed';
}

/** A trial that is meant to fail is no failure in the tree. */
function worded(purpose: Purpose, outcome: Outcome): Outcome {
  const verdict = verdictOf(outcome);
  if (purpose === 'check' || verdict === 'none') return outcome;
  const summary = TRIAL_SUMMARIES[purpose][verdict];
  return purpose === 'earlier_tests'
    ? { ...outcome, summary }
    : { ...outcome, status: 'completed', exitCode: undefined, summary };
}

export async function runCheck(
  terms: CheckTerms,
  place: CheckPlace,
  command: string,
  { purpose, usualMs }: RunOptions,
): Promise<CheckRun> {
  const { context, node } = terms;
  const { workspace, checkpoint, around = (run) => run() } = place;
  let [ms, ran]: [number, Outcome | undefined] = [0, undefined];
  let tests: TestCase[] | undefined;
  const recording = await recordingFor(context.session, workspace, command);
  const request: CommandRequest = {
    command,
    ...(usualMs === undefined ? terms.asking(command) : { origin: 'plan', isApproved: true }),
    timeoutSeconds: terms.timeoutSeconds ?? timeLimitOf(context.session, usualMs),
    launcher: launcherFor(recording),
    checkpoint: node || terms.hasNoCheckpoint ? false : checkpoint,
    async around(run) {
      const startedAt = performance.now();
      const outcome = await around(run).finally(() => (ms = performance.now() - startedAt));
      tests = recording?.results(fateOfOutput(command) === 'whole');
      return outcome;
    },
  };
  const runIn = async (inside: NodeContext): Promise<Outcome> =>
    (ran = await runCommand({ ...inside, workspace }, request));
  const ended = await (
    node
      ? runIn(node)
      : runNode(context, { ...commandNode(command), purpose }, async (own) => worded(purpose, await runIn(own)))
  ).finally(() => recording && removeAll(recording.folder));
  const { summary, result: output, command: approved = command } = ran ?? ended;
  // Without an outcome it never started, which says nothing of the work.
  return { verdict: ran ? verdictOf(ran) : 'none', command: approved, summary, output, ms, tests };
}
