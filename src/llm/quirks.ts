import { anyOf, type ModelError } from './errors.ts';
import type { ModelRequest } from './transport.ts';

/** Features that some servers reject, each with the error that shows it. The request is then sent again without it. */
const REFUSALS = {
  responsesOnly: /v1\/responses|responses api|chatCompletion operation does not work|unsupported_api_for_model/i,
  noCacheKey: /prompt_cache_key/,
  movingCacheMarks: /cache_control/,
  noTools: anyOf(
    /(?:not|n't) support (?:tools?\b(?! choice)|function.call)|support tool use|not supported for [\w /]*function calling/,
    /(?:tools?|tool.use|(?:tool|function).?call\w*)\W{1,3}(?:is |are |has )?(?:not |un)(?:supported|(?:been )?enabled)/,
    /(?:unsupported param\w*|argument supplied)\W{1,4}tools\b(?![.[])|tools param requires|enable-auto-tool-choice/,
  ),
  /** Gemini, for calls that another model made. */
  needsSignature: /missing a .?thought_signature/i,
  noToolChoice: /tool[_ ]choice/i,
  noStreamOptions: /stream_options|include_usage/i,
  /** Calls that another model made, which came with no reasoning. */
  needsReasoning: /missing.{0,3}reasoning_content|reasoning_content.{0,40}(?:must be passed|is missing)/i,
  noReasoningBack: /messages.{0,80}reasoning(?!_effort)|reasoning_(?:content|details)/i,
  noEncryptedReasoning: /encrypted.content/i,
  noReasoningSummary: /reasoning.summar/i,
  /** A chat template with no system role, or none for two user messages running. */
  strictRoles: /roles must alternate|system role not supported|developer instruction is not enabled/i,
  /** A tool call with empty text. Other servers refuse null there, so that is not the default. */
  noEmptyText:
    /text content (?:blocks must (?:be non-empty|contain non-whitespace)|is empty)|text field .{0,80} is blank/i,
  nineLetterIds:
    /tool.call.ids?\b.{0,80}length (?:of )?9|(?:tool_calls\[\d+\]\.id|call_id)\W.{0,40}too long|tool_use\.id\W.{0,40}pattern/i,
};

/** Those of the Messages API alone, whose words would mean something else on the others. */
const MESSAGES_REFUSALS = {
  thinkingBudget: /thinking|output_config|effort parameter/i,
  shortReplies: /max_tokens/,
};

/** What is tried next, when the same error comes again. */
const FALLBACKS = { movingCacheMarks: 'noCacheMarks', thinkingBudget: 'noThinking' } as const;

type Named = keyof typeof REFUSALS | keyof typeof MESSAGES_REFUSALS;
type Quirk = Named | (typeof FALLBACKS)[keyof typeof FALLBACKS];
export type Quirks = ReadonlySet<Quirk>;

/** A chat template that throws is a 500, and a router with no provider that takes tools gives a 404. */
const mayBeQuirk = ({ kind }: ModelError): boolean =>
  kind === 'refused' || kind === 'unavailable' || kind === 'address';

/** The quirk that an error shows, unless the request allowed for it already. */
export function detectQuirk(error: ModelError, { api, maySwitchApi, quirks }: ModelRequest): Quirk | undefined {
  if (!mayBeQuirk(error)) return undefined;
  const patterns = Object.entries({ ...REFUSALS, ...(api === 'anthropic' && MESSAGES_REFUSALS) }) as [Named, RegExp][];
  const [named] =
    patterns.find(
      ([name, pattern]) => pattern.test(error.details.raw ?? '') && (name !== 'responsesOnly' || maySwitchApi),
    ) ?? [];
  const fallbacks: Partial<Record<Named, Quirk>> = FALLBACKS;
  return named && [named, fallbacks[named]].find((quirk) => quirk && !quirks.has(quirk));
}

const STALE_SIGNATURE = anyOf(
  /invalid.{0,3}signature|(?:invalid|corrupted) thought.signature|thought.signature.{0,20}(?:not valid|invalid)/,
  /prefix_binding|thinking.{0,80}cannot be modified/,
);

/** Signed reasoning holds only for the conversation that came before it. */
export function isStaleSignature(error: ModelError): boolean {
  return mayBeQuirk(error) && STALE_SIGNATURE.test(error.details.raw ?? '');
}
