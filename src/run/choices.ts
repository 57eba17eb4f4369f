// `model:` and `with:` under a task or step. Plans also hold notes such as "Model: User", so a line counts only if its value is known.
import { maskLogins } from '../acp/masks.ts';
import { knownModels, requirePrice } from '../agent/model.ts';
import { agentNames, requireAgent } from '../config/acp-agents.ts';
import { requireTrust } from '../config/agent-trust.ts';
import { OWN_AGENT, otherAgent } from '../config/settings.ts';
import { findModel } from '../llm/listing.ts';
import { stepsLeft } from '../plan/checks.ts';
import type { Choice, Plan, Step } from '../plan/model.ts';
import type { Session } from '../runtime/context.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';

/** What the lines of one key may name. */
export interface ChoiceOptions {
  key: Choice['key'];
  /** As in "is no …". */
  noun: string;
  names: string[];
  has(value: string): boolean;
}

/** The step's own line beats its task's. */
export function chosenFor({ choices = [] }: Step, options: ChoiceOptions): string | undefined {
  return choices.findLast(({ key, value }) => key === options.key && options.has(value))?.value;
}

/** A warning for each value that is not known, and looks as if it was meant to be. */
export function slipsIn(plan: Plan, options: ChoiceOptions): string[] {
  const written = stepsLeft(plan).flatMap(({ choices = [] }) => choices.filter(({ key }) => key === options.key));
  const warnings = written.flatMap(({ key, value, isLowerCase }) => {
    const hint = didYouMean(value, options.names);
    if (options.has(value) || !(isLowerCase || hint)) return [];
    return `"${key}: ${oneLine(value, 80)}" names no ${options.noun}, so it is read as a note.${hint}`;
  });
  return [...new Set(warnings)];
}

/** The server is asked for its list only if one of `steps` names something that is no profile. */
async function modelOptions(session: Session, steps: readonly Step[]): Promise<ChoiceOptions> {
  const profiles = Object.keys(session.invocation.settings.profiles);
  const needsList = steps.some(({ choices = [] }) =>
    choices.some(({ key, value }) => key === 'model' && !profiles.includes(value)),
  );
  const models = needsList ? await knownModels(session) : [];
  return {
    key: 'model',
    noun: 'profile or listed model',
    names: [...profiles, ...models.map(({ name }) => name)],
    has: (value) => profiles.includes(value) || findModel(models, value) !== undefined,
  };
}

/** Such a step has a model even where the session has none. */
export function namesProfile({ invocation: { settings } }: Session, { choices = [] }: Step): boolean {
  return choices.some(({ key, value }) => key === 'model' && Object.hasOwn(settings.profiles, value));
}

/** The profile or model that is to do a step, if it is not the session's. */
export async function modelOf(session: Session, step: Step): Promise<string | undefined> {
  return chosenFor(step, await modelOptions(session, [step]));
}

/** Gives the warnings for a plan's `model:` lines. Throws a `UsageError` if `--max-cost` lacks a model's price. */
export async function checkModels(session: Session, plan: Plan): Promise<string[]> {
  const steps = stepsLeft(plan).filter((step) => step.run === null && !agentFor(session, step));
  const options = await modelOptions(session, stepsLeft(plan));
  for (const choice of new Set(steps.map((step) => chosenFor(step, options))))
    if (choice !== undefined || session.state.mode?.connected) await requirePrice(session, choice);
  return slipsIn(plan, options);
}

function agentOptions({ invocation }: Session): ChoiceOptions {
  const names = agentNames(invocation.settings);
  return {
    key: 'with',
    noun: 'agent',
    names,
    has: (value) => names.includes(value) || names.includes(value.toLowerCase()),
  };
}

/** The other agent that is to do a step. Undefined for Wilk's own, which a step that names a profile asks for too. */
export function agentFor(session: Session, step: Step): string | undefined {
  const options = agentOptions(session);
  const written = chosenFor(step, options);
  if (written !== undefined) return otherAgent(options.names.includes(written) ? written : written.toLowerCase());
  return otherAgent(namesProfile(session, step) ? OWN_AGENT : session.invocation.settings.with);
}

/** The other agents that a plan's open steps need. */
export function agentsIn(session: Session, plan: Plan): string[] {
  return [...new Set(stepsLeft(plan).flatMap((step) => (step.run === null && agentFor(session, step)) || []))];
}

/** Throws a `UsageError` if it can't work. */
export function checkAgent(session: Session, name: string, unattended: boolean): void {
  const { invocation, project } = session;
  const isConfined = invocation.settings['commands.sandbox'] || (unattended && invocation.settings['commands.confirm']);
  const agent = requireAgent(invocation, name, project.root);
  // Work that a killed run left is committed before any agent starts.
  maskLogins(session, agent);
  if (!isConfined) requireTrust(agent, project.root);
}

/** Gives the warnings for a plan's `with:` lines. Throws a `UsageError` if one of its agents can't work. */
export function checkAgents(session: Session, plan: Plan, unattended: boolean): string[] {
  for (const name of agentsIn(session, plan)) checkAgent(session, name, unattended);
  return slipsIn(plan, agentOptions(session));
}
