import type { AuthMethod, RequestError } from '@agentclientprotocol/sdk';
import type { AcpAgent } from '../config/acp-agents.ts';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';

const AUTH_REQUIRED = -32000;

const PASSES_IN_TIME =
  /usage.?limit|rate.?limit|(?:hit|reached) your .{0,30}limit|limit reached|quota|too many requests|overloaded|at capacity|temporarily|unavailable|\b(?:429|502|503|504|529)\b|ECONN|ETIMEDOUT|connection error|fetch failed|stream disconnected/i;

/** How agents begin a server's error that they pass on as if it were the model's reply. */
const ERROR_AS_TEXT =
  /^(?:you['’]ve (?:hit|reached) your .{0,30}limit|[\w -]{0,20}(?:usage|rate) limit (?:reached|exceeded)|\[?API Error\b|unexpected status \d{3}|stream disconnected|exceeded retry limit)/i;

/** The message is a sentence that names the agent. A `limit` passes in time, and a `login` needs the user. */
export class AgentError extends Error {
  constructor(
    message: string,
    readonly kind: 'limit' | 'login' | 'fault' = 'fault',
  ) {
    super(message);
  }
}

export function isErrorAsText(reply: string): boolean {
  return ERROR_AS_TEXT.test(reply.trim());
}

export function reportedError(name: string, words: string): AgentError {
  return new AgentError(`${name} reports an error: ${oneLine(words)}`, PASSES_IN_TIME.test(words) ? 'limit' : 'fault');
}

/** For a request that the agent refused. Its message is often just "Internal error", with the cause in `data`. */
export function refusalBy(agent: AcpAgent, { code, message, data }: RequestError, logins: AuthMethod[]): AgentError {
  const detail = isObject(data) ? (data.message ?? data.details) : data;
  const words = typeof detail === 'string' && !message.includes(detail) ? `${message}: ${detail}` : message;
  if (code !== AUTH_REQUIRED || PASSES_IN_TIME.test(words)) return reportedError(agent.name, words);
  const remedy = agent.preset?.login ?? logins.map(({ name, description }) => description ?? name).join('; ');
  return new AgentError(`${agent.name} needs a login (${oneLine(words, 200)}). ${oneLine(remedy)}`.trim(), 'login');
}
