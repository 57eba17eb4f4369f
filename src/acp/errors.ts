import type { AuthMethod, RequestError } from '@agentclientprotocol/sdk';
import type { AcpAgent } from '../config/acp-agents.ts';
import { waitNamedIn } from '../llm/reset.ts';
import { USAGE_LIMIT, USAGE_LIMIT_AS_SENTENCE } from '../llm/usage-limits.ts';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';

const AUTH_REQUIRED = -32000;

const PASSES_IN_TIME =
  /usage.?limit|rate.?limit|(?:hit|reached) your .{0,30}limit|limit reached|quota|too many requests|overloaded|at capacity|temporarily|unavailable|\b(?:429|502|503|504|529)\b|ECONN|ETIMEDOUT|connection error|fetch failed|stream disconnected/i;

/** How agents begin a server's error that they pass on as if it were the model's reply. */
const ERROR_AS_TEXT =
  /^(?:rate limit (?:reached|exceeded)(?:$|\.)|\[?API Error(?::| \()|unexpected status \d{3}|stream disconnected before|exceeded retry limit,)/i;
/** Only a model ends a reply so. */
const LAST_WORD = /^\W*(?:DONE|BLOCKED)\b/m;
const LONGEST_LIMIT_MESSAGE = 600;

/** The message is a sentence that names the agent. A `limit` passes in time, and a `login` needs the user. */
export class AgentError extends Error {
  constructor(
    message: string,
    readonly kind: 'limit' | 'login' | 'fault' = 'fault',
    /** How long until the limit resets, if the agent said. */
    readonly waitMs?: number,
  ) {
    super(message);
  }
}

/** Few agents use the protocol's own code when a refresh fails. */
export function isAboutLogin({ kind, message }: AgentError): boolean {
  return (
    kind === 'login' || /refresh|invalid_grant|\b401\b|unauthori[sz]ed|authenticat|\b(?:log|sign) ?in\b/i.test(message)
  );
}

export function isErrorAsText(reply: string): boolean {
  const text = reply.trim();
  const isLimit = text.length <= LONGEST_LIMIT_MESSAGE && USAGE_LIMIT_AS_SENTENCE.test(text);
  return (isLimit || ERROR_AS_TEXT.test(text)) && !LAST_WORD.test(text);
}

const passesInTime = (words: string): boolean => USAGE_LIMIT.test(words) || PASSES_IN_TIME.test(words);

export function reportedError(name: string, words: string): AgentError {
  const message = `${name} reports an error: ${oneLine(words)}`;
  return passesInTime(words) ? new AgentError(message, 'limit', waitNamedIn(words)) : new AgentError(message);
}

/** For a request that the agent refused. Its message is often just "Internal error", with the cause in `data`. */
export function refusalBy(agent: AcpAgent, { code, message, data }: RequestError, logins: AuthMethod[]): AgentError {
  const detail = isObject(data) ? (data.message ?? data.details) : data;
  const words = typeof detail === 'string' && !message.includes(detail) ? `${message}: ${detail}` : message;
  if (code !== AUTH_REQUIRED || passesInTime(words)) return reportedError(agent.name, words);
  const remedy = agent.preset?.login ?? logins.map(({ name, description }) => description ?? name).join('; ');
  return new AgentError(`${agent.name} needs a login (${oneLine(words, 200)}). ${oneLine(remedy)}`.trim(), 'login');
}
