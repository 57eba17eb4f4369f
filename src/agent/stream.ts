import type { Model } from '../llm/model.ts';
import type { Prompt, Reply } from '../llm/transport.ts';
import type { Place } from '../tools/context.ts';

/** Asks the model, and lets viewers watch its tries and its words under the id `agent`. */
export function streamReply(
  { session, signal }: Place,
  agent: string,
  model: Model,
  prompt: (hasTools: boolean) => Prompt,
): Promise<Reply> {
  return model.ask({
    prompt,
    signal,
    effort: session.invocation.settings.reasoning_effort,
    onTry: (retry) => session.live({ type: 'request', agent, since: Date.now(), retry }),
    onDelta: (text, reasoning) => session.live({ type: 'delta', agent, text, reasoning }),
  });
}
