import { modelNames, onlyModel } from '../llm/listing.ts';
import { Model } from '../llm/model.ts';
import { serverOf } from '../llm/server.ts';
import type { Prompt, Completion } from '../llm/transport.ts';
import { perSession, type Session, type WorkContext } from '../runtime/context.ts';
import { inform } from '../runtime/notices.ts';
import type { Agent } from './agent.ts';

const modelsOf = perSession(() => new Map<string, Model>());

/** The session's model. With none named it takes the server's only one, or throws a sentence that says what to set. */
export async function requireModel(session: Session): Promise<string> {
  const server = serverOf(session.invocation);
  const named = session.invocation.settings.model;
  if (named) return named;
  const model = onlyModel(server, await modelNames(server));
  session.changeSettings({ model });
  return model;
}

/** The same object for as long as the server and the name stay the same, so that what it learns is kept. */
export async function modelFor({ session, model: own }: Agent): Promise<Model> {
  const name = own ?? (await requireModel(session));
  const server = serverOf(session.invocation);
  const key = JSON.stringify([name, server.url, server.api, server.keyName, server.key, server.proxy]);
  const onNoTools = (): void =>
    inform(session, `${name} can't use tools, so it works through "run:" lines and plan fences instead.`);
  const model = modelsOf(session).get(key) ?? new Model(server, name, onNoTools);
  modelsOf(session).set(key, model);
  return model;
}

/** Asks the model, and streams its retries and text to viewers under the id `agent`. */
export function streamReply(
  { session, signal }: WorkContext,
  agent: string,
  model: Model,
  prompt: (hasTools: boolean) => Prompt,
): Promise<Completion> {
  return model.ask({
    prompt,
    signal,
    effort: session.invocation.settings.reasoning_effort,
    onTry: (retry) => session.live({ type: 'request', agent, since: Date.now(), retry }),
    onDelta: (text, reasoning) => session.live({ type: 'delta', agent, text, reasoning }),
  });
}
