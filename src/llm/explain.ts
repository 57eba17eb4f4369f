import { hideKeys } from '../config/keys.ts';
import { formatElapsed } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import type { ModelError } from './errors.ts';
import type { Server } from './server.ts';

const MODELS_NAMED = 12;
/** Anything shorter is a placeholder such as `ollama`, and an ordinary word too. */
const SHORTEST_KEY = 8;
const PLAIN_WORDS =
  /^(?:(?:API|x-api-key|[A-Z]?[a-z]{1,15})(?:[.,:]?(?: |$)))*(?:(?:API|x-api-key|[A-Z]?[a-z]{1,15})(?=[.,:]?(?: |$)))/;

export function nameModels(names: readonly string[]): string {
  const more = names.length > MODELS_NAMED ? ` and ${names.length - MODELS_NAMED} more` : '';
  return oneLine(names.slice(0, MODELS_NAMED).join(', '), 800) + more;
}

export const CHOOSE_MODEL = 'Choose one with --model, /model or "wilk config set model <name>".';

function quote({ message, details: { status } }: ModelError, { key = '' }: Server): string {
  const hidden = hideKeys(message, key.length < SHORTEST_KEY ? [] : [key]);
  // A 401 often quotes a part of the key, so it is cut at the first thing that is no plain word.
  const said = status === 401 ? (PLAIN_WORDS.exec(hidden)?.[0] ?? '') : hidden;
  const parts = [status && `HTTP ${status}`, oneLine(said, 300).replace(/\.$/, '')].filter(Boolean);
  return parts.length ? ` (${parts.join(': ')})` : '';
}

/** What went wrong, as a sentence, and then what to do about it. */
export function explain(
  error: ModelError,
  server: Server,
  model = '',
  models: readonly string[] = [],
): [cause: string, remedy: string] {
  const { address, keyName, key, api, proxy } = server;
  const { waitMs } = error.details;
  const said = quote(error, server);
  const later = waitMs ? `It asks for a wait of ${formatElapsed(waitMs)}: try again then` : 'Try again later';
  switch (error.kind) {
    case 'unreachable':
      return proxy
        ? [`${address} can't be reached through the proxy ${proxy.host}${said}.`, 'Check the proxy, or see NO_PROXY.']
        : [`${address} can't be reached${said}.`, 'Start the server, or correct base_url.'];
    case 'certificate':
      return [`${address} has a certificate that can't be trusted${said}.`, 'Name its issuer in NODE_EXTRA_CA_CERTS.'];
    case 'cut':
      return [`${address} broke off before the reply was whole.`, "See the server's log, and try again."];
    case 'stalled':
      return [`${address} sent nothing for ${error.message}.`, "See the server's log, and try again."];
    case 'endless':
      return [
        `The reply passed the limit of ${error.message}, so it was stopped and none of it is used.`,
        'The model may be stuck in a loop: ask for less at once, or switch with /model.',
      ];
    case 'garbled':
      return [`The server could not read the model's tool call${said}.`, 'Try again, or switch with /model.'];
    case 'rate_limit':
      return [`The server's rate limit is reached${said}.`, `${later}, or switch with /model.`];
    case 'unavailable':
      return [`The server is failing or busy${said}.`, `${later}, or switch with /model.`];
    case 'overflow':
      return [
        `The request is too long for ${model}${said}.`,
        'Give the server a larger context window, or choose a model that has one.',
      ];
    case 'key':
      return key
        ? [`${address} refused the key in ${keyName}${said}.`, 'Put a valid key there.']
        : [
            `${address} wants a key${said}, and ${keyName} is not set.`,
            'Set it, or name another variable in api_key_env.',
          ];
    case 'quota':
      return [`The account has run out of credit${said}.`, `${waitMs ? later : 'Add some'}, or use another server.`];
    case 'filter':
      return [`The server's content filter stopped the request${said}.`, 'Word it otherwise, or switch with /model.'];
    case 'model':
      return [
        `${address} has no model "${model}"${models.length ? '' : said}.`,
        models.length
          ? `${didYouMean(model, models)} It has ${nameModels(models)}. ${CHOOSE_MODEL}`.trim()
          : CHOOSE_MODEL,
      ];
    case 'address':
      return [
        `${address} does not answer as a model server${said}.`,
        `Check base_url, which most often ends in /v1${api === 'chat' ? '' : ', or set api to chat'}.`,
      ];
    case 'refused':
      if (error.message.includes('anthropic-workspace-id'))
        return [`The key needs a workspace${said}.`, "Put the workspace's id in ANTHROPIC_WORKSPACE_ID."];
      return [`The server reported an error${said}.`, 'Try again, or run "wilk doctor" if it keeps happening.'];
  }
}
