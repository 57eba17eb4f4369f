import * as z from 'zod';
import { parseJson } from '../text/json.ts';
import { intent, type Intent, type IntentReply } from './intents.ts';

const envelope = z.object({ id: z.number(), intent: z.unknown() });

const NOT_UNDERSTOOD: IntentReply = {
  ok: false,
  text: "The session's Wilk does not understand that request. Install the same version at both ends.",
};

/** Has `answer` reply to a line that is a request. Undefined if it is none. */
export function answerRequest(
  line: string,
  answer: (intent: Intent) => Promise<IntentReply>,
): Promise<{ kind: 'reply'; id: number; reply: IntentReply }> | undefined {
  const request = envelope.safeParse(parseJson(line)).data;
  if (!request) return undefined;
  const wanted = intent.safeParse(request.intent).data;
  const replying = wanted ? answer(wanted) : Promise.resolve(NOT_UNDERSTOOD);
  return replying.then((reply) => ({ kind: 'reply', id: request.id, reply }));
}
