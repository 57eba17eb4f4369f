import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { firstPositive, fieldsOf, stringOf } from './fields.ts';
import { fromUnixTime, waitNamedIn } from './reset.ts';
import { USAGE_LIMIT } from './usage-limits.ts';

export type ModelErrorKind =
  | 'unreachable'
  | 'certificate'
  /** The connection or the stream ended before the reply did. */
  | 'cut'
  | 'stalled'
  /** The reply passed one of Wilk's limits, which the message names. */
  | 'endless'
  /** The server could not parse the model's call. Another try may come out well. */
  | 'garbled'
  | 'rate_limit'
  | 'unavailable'
  | 'overflow'
  | 'key'
  | 'quota'
  /** A content filter stopped the request or the reply. */
  | 'filter'
  | 'model'
  /** Something answers there, but not this API. */
  | 'address'
  | 'refused';

interface ErrorDetails {
  status?: number;
  /** The whole of the server's error, codes and all, for patterns to match. */
  raw?: string;
  /** How long the server asks us to wait before a retry. */
  waitMs?: number;
  /** The context window that an overflow names. */
  window?: number;
}

/** A request that failed. The message is the server's own words; `explain` makes a sentence of it. */
export class ModelError extends Error {
  constructor(
    readonly kind: ModelErrorKind,
    said: string,
    readonly details: ErrorDetails = {},
  ) {
    super(said);
  }
}

/** One pattern from several, in any letter case. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}

const OVERFLOW = anyOf(
  /context[ _-]?(?:length|window|size|limit)|maximum context|context\b.{0,20}overflow/,
  /(?:prompt|input|messages?|conversation)\b[^.]{0,30}too (?:long|large|big)/,
  /too[ _]many[ _](?:(?:input|prompt|total text)[ _])?(?:tokens|bytes)|reduce the length/,
  /(?:input|prompt)[ _](?:token|length)[^.]{0,40}exceed|maximum (?:allowed )?(?:prompt|input|model) length/,
  /exceed\w* (?:the )?(?:model'?s? )?(?:max\w* )?(?:number of tokens|token limit)|tokens exceeds? the (?:configured )?limit/,
  /token limit exceeded|prompt exceeds max|range of input length|must have less than \d+ tokens/,
  /max_model_len|max_new_tokens` must be|tokens_limit_reached/,
  // Ollama, once it has dropped the user's message to make room.
  /no user query found in messages/,
);
/** Comes as a rate limit, but one request is over the whole allowance, so no wait would help. */
const OVER_ALLOWANCE = /request too large/i;
const QUOTA = anyOf(
  /insufficient[ _](?:quota|balance|credits|funds)|credit balance|billing_hard_limit|payment required/,
);
const FILTER = anyOf(
  /"(?:content_filter|content_policy_violation|bio_policy|cyber_policy|flagged_input)"/,
  /blocked by content filtering policy|flagged as potentially violating/,
);
export const GARBLED_CALL = anyOf(
  /tool_use_failed|output_parse_failed|tool call validation failed|error parsing tool call/,
  /malformed_(?:function_call|response)|unexpected_tool_call/,
);
/** How an error inside a stream, which has no status, says that it would have been a 5xx. */
const SERVER_FAULT = anyOf(
  /"(?:type|code|status|error_type)":"(?:(?:internal_?)?server_?error|internal(?:_error)?|api_error|unavailable)"/,
  /"(?:type|code|status|error_type)":"(?:timeout(?:_error)?|deadline_exceeded|provider_unavailable|upstream_error)"/,
  /internal server error|server had an error|error occurred while processing your request/,
);
const RATE_LIMIT = /rate[ _-]?limit|too many requests|resource_exhausted|throttl/i;
const OVERLOAD = /overload|(?:at|over) capacity|high demand|(?:service|temporarily)[ _]unavailable|server is busy/i;
const BAD_KEY =
  /(?:invalid|incorrect|missing|wrong)[ _](?:api[ _-]?)?key|api[ _-]?key[ _](?:is )?(?:not valid|invalid)/i;
const NO_MODEL =
  /model_not_found|(?:invalid|unknown|no such)[ _]model|not a valid model|\bmodel\b.{0,120}(?:not found|not exist)/i;
const BEFORE_WINDOW = anyOf(
  /"n_ctx":|maximum (?:context|prompt|model) length(?: is| of|:)|context (?:size \(|length \(|length of (?:only )?)/,
  /tokens > |while limit is|configured limit of|tokens allowed \(/,
);
const WINDOW = new RegExp(`(?:${BEFORE_WINDOW.source})\\s*(\\d{3,})`, 'i');

/** The words in an error body, be it nested, flat, a list, plain text or a proxy's page. */
function errorText(body: unknown): string {
  if (Array.isArray(body)) return errorText(body[0]);
  if (typeof body === 'string')
    return /^\s*</.test(body) ? (/<title>([^<]*)/i.exec(body)?.[1] ?? body.replace(/<[^<>]*>/g, ' ')) : body;
  if (!isObject(body)) return '';
  const nested = isObject(body.error) ? body.error : undefined;
  const words = [nested, body.message, body.detail, body.msg, body.error, body.errors].map(errorText).find(Boolean);
  // A router passes on its provider's error beside a generic one of its own.
  const passedOn = stringOf(fieldsOf(body.metadata).raw);
  return [words ?? JSON.stringify(body), passedOn].filter(Boolean).join(': ');
}

function waitAskedIn(headers: Pick<Headers, 'get'>): number | undefined {
  const after = headers.get('retry-after')?.trim() ?? '';
  const waits = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

/** When a limit resets, as a Unix time in seconds or milliseconds. It comes with any answer, so only a 429's counts. */
function waitUntilReset(headers: Pick<Headers, 'get'>): number | undefined {
  return firstPositive(fromUnixTime(Number(headers.get('x-ratelimit-reset'))) - Date.now());
}

const isServerFault = (status: number): boolean =>
  status === 408 || status === 409 || (status >= 500 && status !== 501);

function kindOf(text: string, status = 0): ModelErrorKind {
  if (status === 401) return 'key';
  if (status === 407) return 'unreachable';
  if (FILTER.test(text)) return 'filter';
  if (status === 413 || OVER_ALLOWANCE.test(text)) return 'overflow';
  if (GARBLED_CALL.test(text)) return 'garbled';
  if (status === 402 || QUOTA.test(text)) return 'quota';
  if (status === 429 || RATE_LIMIT.test(text)) return 'rate_limit';
  if (OVERFLOW.test(text)) return 'overflow';
  if (USAGE_LIMIT.test(text)) return 'quota';
  if (BAD_KEY.test(text)) return 'key';
  if (NO_MODEL.test(text)) return 'model';
  if (status === 503 || status === 529 || OVERLOAD.test(text)) return 'unavailable';
  return status === 403 ? 'key' : 'refused';
}

function detailsOf(body: unknown): ErrorDetails & { raw: string } {
  // What the model wrote may be quoted in the error, and must not be taken for the server's complaint.
  const withoutQuotes = (name: string, value: unknown): unknown =>
    name === 'failed_generation' || name === 'input' ? undefined : value;
  const raw = (typeof body === 'string' ? body : (JSON.stringify(body, withoutQuotes) ?? '')).slice(0, 8000);
  return { raw, waitMs: waitNamedIn(raw), window: firstPositive(Number(WINDOW.exec(raw)?.[1])) };
}

export function httpError(status: number, body: unknown, headers: Pick<Headers, 'get'>): ModelError {
  const details = detailsOf(body);
  let kind = kindOf(details.raw, status);
  const isRedirect = status < 400;
  if (kind === 'refused' && (isRedirect || status === 404 || status === 405)) kind = 'address';
  if (kind === 'refused' && isServerFault(status)) kind = 'unavailable';
  const asked = waitAskedIn(headers);
  // OpenRouter holds credit for requests that are under way, and frees it when they end.
  if (status === 402 && asked !== undefined) kind = 'rate_limit';
  const said = isRedirect ? `moved to ${headers.get('location')}` : errorText(body);
  return new ModelError(kind, oneLine(said, 2000), {
    ...details,
    status,
    waitMs: asked ?? details.waitMs ?? (status === 429 ? waitUntilReset(headers) : undefined),
  });
}

/** An error that came after HTTP 200. */
export function streamError(body: unknown): ModelError {
  const details = detailsOf(body);
  const { code, status, status_code: statusCode } = fieldsOf(fieldsOf(body).error ?? body);
  const number = firstPositive(statusCode, status, Number(code));
  const kind = kindOf(details.raw, number);
  const isPassing = number && number < 600 ? isServerFault(number) : SERVER_FAULT.test(details.raw);
  return new ModelError(
    kind === 'refused' && isPassing ? 'unavailable' : kind,
    oneLine(errorText(body), 2000),
    details,
  );
}

export function connectionError(code: string | undefined, message: string): ModelError {
  if (code === 'ECONNRESET' || code === 'EPIPE') return new ModelError('cut', code);
  if (code && /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) return new ModelError('certificate', message);
  if (code && /^HPE_|^EPROTO$|^ERR_SSL/.test(code)) return new ModelError('address', code);
  return new ModelError('unreachable', code ?? message);
}
