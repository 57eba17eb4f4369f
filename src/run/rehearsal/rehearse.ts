// Before any worker starts on a branch, tries all that the night stands on, and says what the night will be.
import { SetupFailure } from '../../git/checkouts/packages.ts';
import { commandsLeft, planChecks, stepsLeft, takesProjectChecks } from '../../plan/checks.ts';
import { modeOf } from '../../protocol/mode.ts';
import type { Ending, NodeContext, Turn } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { inform, warn } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { causeOf } from '../../workspace/output/error-lines.ts';
import { projectChecks } from '../../workspace/project-checks.ts';
import type { Branch } from '../branch/branch.ts';
import { agentFor, namesProfile } from '../choices.ts';
import { mostAtOnce } from '../preamble.ts';
import { planOf } from '../session-plan.ts';
import { setupRunnerFor } from '../targets/clean-trees.ts';
import { ignoredFileIn, missingIn, runFirstChecks, type FirstRun } from './first-checks.ts';
import { bareProgramsIn } from './probes.ts';
import { warnOfUninstalled } from './uninstalled.ts';
import { describeNight, type Night } from './screen.ts';
import { lookAround, type Surroundings } from './surroundings.ts';

const STEPS_NAMED = 5;
const COMMAND_LENGTH = 60;

const named = (command: string): string => `"${oneLine(command, COMMAND_LENGTH)}"`;
const ofSteps = (ids: readonly string[]): string => `step${ids.length > 1 ? 's' : ''} ${listOf(ids, STEPS_NAMED)}`;

/** Whether an earlier launch took this check of the project's. It stays, since the branch's own work may have broken it. */
const isHeldTo = ({ session }: Branch, command: string): boolean =>
  planOf(session).source?.projectChecks?.includes(command) === true;

/** With nobody there, a step that no model can do is only blocked. */
function warnOfNoModel({ session }: Branch): string[] {
  const left = stepsLeft(planOf(session)).filter(({ isManual, isCheckOnly }) => !isManual && !isCheckOnly);
  const idle = left.filter((step) => step.run === null && !agentFor(session, step) && !namesProfile(session, step));
  if (!session.invocation.unattended || modeOf(session.invocation).connected || !idle.length) return [];
  const text = `No model is set, so nobody can do ${ofSteps(idle.map(({ id }) => id))}. Run "wilk" to choose one, or give --with <agent>.`;
  if (idle.length === left.length) throw new UsageError(text);
  return [text];
}

async function lookAroundTip(branch: Branch, node: NodeContext, commands: readonly string[]): Promise<Surroundings> {
  const { checkouts, session, tip, tipTree } = branch;
  const { signal } = node;
  try {
    return await checkouts.withClean(async (checkout) => {
      await checkout.prepare(tipTree, tip, setupRunnerFor(node));
      const found = await lookAround(checkout, session.invocation, { root: session.project.root, commands, signal });
      // A package manager may write even when it is only asked, as corepack does.
      if (!found.registries.length) checkout.keepPrepared(tipTree);
      return found;
    }, signal);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const where = checkouts.options.isConfined ? 'in the sandbox' : 'in a clean checkout';
    throw new UsageError(`${named(error.command)} has to run before every check, and fails ${where}. ${error.message}`);
  }
}

function warnOfMissingPrograms({ session }: Branch, missing: readonly string[]): string[] {
  const steps = missing.length ? stepsLeft(planOf(session)) : [];
  return [...new Set(missing)].flatMap((program) => {
    const ids = steps.filter(({ check }) => bareProgramsIn(check ?? '').includes(program)).map(({ id }) => id);
    return ids.length
      ? `The check of ${ofSteps(ids)} needs ${program}, which is not on PATH. Install it or mend the check, or the step will be blocked.`
      : [];
  });
}

async function warnOfRed(branch: Branch, run: FirstRun, night: Night): Promise<string[]> {
  const { command, verdict, summary, output, isExcused } = run;
  if (verdict === 'passed' || isExcused) return [];
  if (verdict === 'none') return night.areProjects ? [] : [`${named(command)} was not tried (${summary}).`];
  if (isHeldTo(branch, command))
    return [
      `${named(command)} passed when ${branch.name} began, and fails on it now. No task can finish until it passes.`,
    ];
  const program = missingIn(run, night.missing);
  if (program && !night.areProjects)
    throw new UsageError(
      `The plan's check ${named(command)} can't start: ${program} is not on PATH. Install it, or mend the check.`,
    );
  const ignored = await ignoredFileIn(branch, output);
  const cause = program ? `${program} is not on PATH` : summary.startsWith('exit') ? causeOf(output) : summary;
  const fails = `fails before any work${cause ? ` (${cause})` : ''}`;
  const remedy = ignored
    ? `It seems to need ${ignored}, which git ignores: name that in .worktreeinclude, or have worktree.setup make it.`
    : night.areProjects
      ? 'Mend it and commit, or hold the run to it with --check.'
      : "No task can finish until it passes. If the first task won't see to that, mend it and commit.";
  return [`${named(command)} ${night.areProjects ? `is left out: it ${fails}` : fails}. ${remedy}`];
}

async function tryNight(branch: Branch, node: NodeContext, jobs: number): Promise<Night> {
  const { session, checkouts } = branch;
  const plan = planOf(session);
  const warnings = warnOfNoModel(branch);
  await branch.slots.provide(node, Math.max(1, Math.min(jobs, mostAtOnce(plan))));

  const areProjects = takesProjectChecks(plan);
  const commands = areProjects ? projectChecks(session.project.root).map(({ command }) => command) : planChecks(plan);
  const all = [...commandsLeft(plan).map(({ command }) => command), ...commands];
  const { missing, registries, faults } = await lookAroundTip(branch, node, all);
  if (faults.length) throw new UsageError(faults.join('\n'));
  const runs = await runFirstChecks(branch, node, { commands, areProjects, missing });
  const night = { jobs, runs, areProjects, missing, registries, warnings, build: checkouts.build };
  for (const run of runs) warnings.push(...(await warnOfRed(branch, run, night)));
  warnings.push(...warnOfMissingPrograms(branch, missing), ...registries.flatMap(({ fault }) => fault ?? []));
  if (checkouts.packages.missing)
    warnings.push(`The project's packages are not installed. Run ${named(checkouts.packages.missing.command)} first.`);
  else if (!checkouts.options.setup) warnings.push(...warnOfUninstalled(session.project.root));
  if (session.invocation.unattended) await branch.signer.rehearse();
  return night;
}

/** Gives an ending if the night is doomed. Otherwise the plan now has the project's own checks that pass. */
export async function rehearse(branch: Branch, turn: Turn, jobs: number): Promise<Ending | undefined> {
  const { session } = branch;
  let night: Night | undefined;
  const { result } = await runNode(turn, { kind: 'operation', name: 'Rehearsal' }, async (node) => {
    node.start();
    night = await tryNight(branch, node, jobs);
    return { summary: 'The run can start', result: 'The run can start.' };
  });
  if (!night) await branch.removeIfNew();
  turn.signal.throwIfAborted();
  if (!night) return { status: 'failed', reason: result, cannotStart: true };
  const held = night.runs.filter((run) => run.verdict === 'passed' || run.isExcused || isHeldTo(branch, run.command));
  const checks = night.areProjects ? held.map(({ command }) => command) : [];
  const found = { projectChecks: checks.length ? checks : undefined, build: night.build };
  if (found.projectChecks ?? found.build ?? planOf(session).source?.projectChecks)
    session.commit({ type: 'adopt_checks', found });
  inform(session, describeNight(session, night));
  for (const warning of night.warnings) warn(session, warning);
  return undefined;
}
