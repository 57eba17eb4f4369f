import { modelNames, onlyModel } from '../llm/listing.ts';
import { ModelError } from '../llm/errors.ts';
import { Model } from '../llm/model.ts';
import { tariffOf, type Tariff } from '../llm/prices.ts';
import { SharedPause, nextTry } from '../llm/retry.ts';
import { serverOf } from '../llm/server.ts';
import type { Prompt, Completion, TokenCounts } from '../llm/transport.ts';
import type { Usage } from '../protocol/messages.ts';
import { CapReached, throwIfCapReached, waitOut } from '../runtime/caps.ts';
import { perSession, type Session, type WorkContext } from '../runtime/context.ts';
import { inform } from '../runtime/notices.ts';
import { UsageError } from '../text/errors.ts';
import type { Agent } from './agent.ts';

const modelsOf = perSession(() => new Map<string, Model>());
const pausesOf = perSession(() => new Map<string, SharedPause>());

/** The session's model. With none named it takes the server's only one, or throws a sentence that says what to set. */
export async function requireModel(session: Session): Promise<string> {
  const server = serverOf(session.invocation);
  const named = session.invocation.settings.model;
  if (named) return named;
  const model = onlyModel(server, await modelNames(server));
  session.changeSettings({ model });
  return model;
}

/** The same, but an unattended session waits for a server that can't give its list yet. */
async function awaitModel(context: WorkContext): Promise<string> {
  for (let tried = 1; ; tried++) {
    try {
      return await requireModel(context.session);
    } catch (error) {
      if (!context.session.invocation.unattended || !(error instanceof Error)) throw error;
      const next = error.cause instanceof ModelError && nextTry(error.cause, tried, true);
      if (!next) throw error;
      const retry = { reason: error.message, at: Date.now() + next.waitMs, attempt: tried + 1, attempts: next.tries };
      await waitOut(context, context.conversation, retry);
    }
  }
}

/** The same object for as long as the server and the name stay the same, so that what it learns is kept. */
function modelNamed(session: Session, name: string): Model {
  const server = serverOf(session.invocation);
  const account = JSON.stringify([server.address, server.key]);
  const pause = pausesOf(session).get(account) ?? new SharedPause();
  pausesOf(session).set(account, pause);
  const key = JSON.stringify([name, server.url, server.api, server.keyName, server.key, server.proxy]);
  const onNoTools = (): void =>
    inform(session, `${name} can't use tools, so it works through "run:" lines and plan fences instead.`);
  const model = modelsOf(session).get(key) ?? new Model(server, name, onNoTools, pause);
  modelsOf(session).set(key, model);
  return model;
}

export async function modelFor(agent: Agent): Promise<Model> {
  return modelNamed(agent.session, agent.model ?? (await awaitModel(agent)));
}

/** `price` is that of the session's model. Another model takes it only if no list has one. */
async function tariffFor({ invocation: { settings } }: Session, model: Model): Promise<Tariff | undefined> {
  const given = settings.price && tariffOf(settings.price);
  return given && model.name === settings.model ? given : ((await model.tariff()) ?? given);
}

function noPriceFor({ name }: Model): string {
  const example = `wilk config set price '{"input": 3, "output": 15}'`;
  return `--max-cost needs the price of ${name}, which Wilk doesn't know. Set it, in dollars for a million tokens: ${example}`;
}

/** Throws a `UsageError` if `--max-cost` can't be kept to. */
export async function requirePrice(session: Session): Promise<void> {
  if (session.invocation.maxCost === undefined || session.invocation.settings.price) return;
  const model = modelNamed(session, await requireModel(session));
  if (!(await model.tariff())) throw new UsageError(noPriceFor(model));
}

/** A request's usage as it is recorded. The server's own figure for the cost comes first. */
export async function withCost(session: Session, model: Model, counts: TokenCounts): Promise<Usage> {
  const { input, output, cached } = counts;
  return { input, output, cached, cost: counts.cost ?? (await tariffFor(session, model))?.(counts) };
}

/** Asks the model, and streams its retries and text to viewers under the id `agent`. May throw `CapReached`. */
export async function streamReply(
  context: WorkContext,
  agent: string,
  model: Model,
  prompt: (hasTools: boolean) => Prompt,
): Promise<Completion> {
  const { session, signal } = context;
  const { settings, unattended, maxCost } = session.invocation;
  if (maxCost !== undefined && !(await tariffFor(session, model))) throw new CapReached(noPriceFor(model));
  return model.ask({
    prompt,
    signal,
    effort: settings.reasoning_effort,
    isPatient: unattended,
    onTry() {
      throwIfCapReached(session);
      session.live({ type: 'request', agent, since: Date.now() });
    },
    wait: (retry) => waitOut(context, agent, retry),
    onDelta: (text, reasoning) => session.live({ type: 'delta', agent, text, reasoning }),
  });
}
