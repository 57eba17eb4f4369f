import { anyOf, type ModelError } from './errors.ts';

/** Features that some servers reject, each with the error that shows it. The request is then sent again without it. */
const REFUSALS = {
  noTools: anyOf(
    /(?:not|n't) support (?:tools?\b(?! choice)|function.call)|support tool use|not supported for [\w /]*function calling/,
    /(?:tools?|tool.use|(?:tool|function).?call\w*)\W{1,3}(?:is |are |has )?(?:not |un)(?:supported|(?:been )?enabled)/,
    /(?:unsupported param\w*|argument supplied)\W{1,4}tools\b(?![.[])|tools param requires|enable-auto-tool-choice/,
  ),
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
  nineLetterIds: /tool.call.ids?\b.{0,80}length (?:of )?9/i,
};

type Quirk = keyof typeof REFUSALS;
export type Quirks = ReadonlySet<Quirk>;

/** The quirk that an error shows, unless the request allowed for it already. */
export function detectQuirk({ kind, details: { raw = '' } }: ModelError, known: Quirks): Quirk | undefined {
  // A chat template that throws is a 500, and a router with no provider that takes tools gives a 404.
  if (kind !== 'refused' && kind !== 'unavailable' && kind !== 'address') return undefined;
  const quirk = (Object.keys(REFUSALS) as Quirk[]).find((name) => REFUSALS[name].test(raw));
  return quirk && !known.has(quirk) ? quirk : undefined;
}
