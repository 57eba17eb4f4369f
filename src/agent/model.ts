import { settingsChosenBy } from '../config/profiles.ts';
import type { Settings } from '../config/settings.ts';
import { readImage } from '../journal/images.ts';
import { nameModels } from '../llm/explain.ts';
import { portableId } from '../llm/history.ts';
import { findModel, modelNames, onlyModel, type ListedModel } from '../llm/listing.ts';
import { ModelError } from '../llm/errors.ts';
import { Model } from '../llm/model.ts';
import { SharedPause, nextTry } from '../llm/retry.ts';
import { serverOf } from '../llm/server.ts';
import type { Prompt, Completion, TokenCounts } from '../llm/transport.ts';
import type { Usage } from '../protocol/messages.ts';
import { modeOf } from '../protocol/mode.ts';
import { CapReached, throwIfCapReached, waitOut } from '../runtime/caps.ts';
import { isPatient, perSession, type Session, type WorkContext } from '../runtime/context.ts';
import { inform } from '../runtime/notices.ts';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import type { Agent } from './agent.ts';

const modelsOf = perSession(() => new Map<string, Model>());
const pausesOf = perSession(() => new Map<string, SharedPause>());

/** With none named it takes the server's only one, or throws a sentence that says what to set. */
async function nameIn(settings: Settings, env: Session['invocation']['env']): Promise<string> {
  const server = serverOf({ settings, env });
  return settings.model ?? onlyModel(server, await modelNames(server));
}

/** The session's model, which is settled from then on. */
export async function requireModel(session: Session): Promise<string> {
  const { settings, env } = session.invocation;
  const model = await nameIn(settings, env);
  if (!settings.model) session.changeSettings({ model });
  return model;
}

const LOSSES = {
  tools: 'can\'t use tools, so it works through "run:" lines and plan fences instead.',
  images: 'refused an image, so it was told that there is one, and goes on without it.',
};

/** The same object for as long as its settings stay the same, so that what it learns is kept. */
function modelWith(session: Session, settings: Settings, name: string, isPriceBorrowed = false): Model {
  const server = serverOf({ settings, env: session.invocation.env });
  const account = JSON.stringify([server.address, server.key]);
  const pause = pausesOf(session).get(account) ?? new SharedPause();
  pausesOf(session).set(account, pause);
  const { reasoning_effort: effort, context_window: window, price, api } = settings;
  const given = { effort, window, price, isPriceBorrowed };
  const key = JSON.stringify([name, server.url, api, server.keyName, server.key, server.proxy, given]);
  const onLoss = (what: keyof typeof LOSSES): void => inform(session, `${name} ${LOSSES[what]}`);
  const model = modelsOf(session).get(key) ?? new Model(server, name, { ...given, pause, onLoss });
  modelsOf(session).set(key, model);
  return model;
}

/** `choice` is a profile or a model's name. Without one, the session's. */
async function chosenModel(session: Session, choice?: string): Promise<Model> {
  if (choice === undefined) await requireModel(session);
  const { settings: own, env } = session.invocation;
  const chosen = choice === undefined ? {} : settingsChosenBy(own, choice);
  const settings = { ...own, ...chosen };
  const name = await nameIn(settings, env);
  return modelWith(session, settings, name, !chosen.profile && name !== own.model);
}

/** An unattended session waits for a server that has yet to say which model it has. */
export async function modelFor(agent: Agent): Promise<Model> {
  for (let tried = 1; ; tried++) {
    try {
      return await chosenModel(agent.session, agent.model);
    } catch (error) {
      if (!isPatient(agent) || !(error instanceof Error)) throw error;
      const next = error.cause instanceof ModelError && nextTry(error.cause, tried, true);
      if (!next) throw error;
      const retry = { reason: error.message, at: Date.now() + next.waitMs, attempt: tried + 1, attempts: next.tries };
      await waitOut(agent, agent.conversation, retry);
    }
  }
}

/** What the session's server lists. Empty if there is none, or it gives no list. */
export async function knownModels(session: Session): Promise<ListedModel[]> {
  const { settings } = session.invocation;
  return modeOf(session.invocation).connected ? modelWith(session, settings, settings.model ?? '').facts.models() : [];
}

/** Only a warning, since some servers answer to names that they don't list, as Azure does to its deployments. */
export async function doubtAboutModel(session: Session, name: string): Promise<string | undefined> {
  const profiles = Object.keys(session.invocation.settings.profiles);
  const models = profiles.includes(name) ? [] : await knownModels(session);
  if (!models.length || findModel(models, name)) return undefined;
  const names = [...profiles, ...models.map((model) => model.name)];
  const hint = didYouMean(name, names) || ` It has ${nameModels(names)}.`;
  return `The server has no model "${oneLine(name, 80)}" in its list, but it will be tried.${hint}`;
}

function noPriceFor({ name }: Model): string {
  const example = `wilk config set price '{"input": 3, "output": 15}'`;
  return `--max-cost needs the price of ${name}, which Wilk doesn't know. Set it, in dollars for a million tokens: ${example}`;
}

/** Throws a `UsageError` if `--max-cost` can't be kept to with the session's model, or with `choice`. */
export async function requirePrice(session: Session, choice?: string): Promise<void> {
  const { maxCost, settings } = session.invocation;
  if (maxCost === undefined || (settings.price && choice === undefined)) return;
  const model = await chosenModel(session, choice);
  if (!(await model.tariff())) throw new UsageError(noPriceFor(model));
}

/** A request's usage as it is recorded. The server's own figure for the cost comes first. */
export async function withCost(model: Model, counts: TokenCounts): Promise<Usage> {
  const { input, output, cached } = counts;
  return { input, output, cached, cost: counts.cost ?? (await model.tariff())?.(counts) };
}

/** Asks the model, and streams its retries and text to viewers under the id `agent`. May throw `CapReached`. */
export async function streamReply(
  context: WorkContext,
  agent: string,
  model: Model,
  prompt: (hasTools: boolean) => Prompt,
): Promise<Completion> {
  const { session, signal } = context;
  const { maxCost } = session.invocation;
  if (maxCost !== undefined && !(await model.tariff())) throw new CapReached(noPriceFor(model));
  return model.ask({
    prompt,
    signal,
    readImage: (image) => readImage(session.folder, image),
    cacheKey: portableId(`${session.id} ${context.conversation}`),
    isPatient: isPatient(context),
    onTry() {
      throwIfCapReached(session);
      session.live({ type: 'request', agent, since: Date.now() });
    },
    wait: (retry) => waitOut(context, agent, retry),
    onDelta: (text, reasoning) => session.live({ type: 'delta', agent, text, reasoning }),
  });
}
