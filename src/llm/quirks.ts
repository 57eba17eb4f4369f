import type { ModelFault } from './fault.ts';

/** What some servers can't take, by the words they refuse it in. A request is sent plain first, and again to suit. */
const REFUSALS = {
  noTools:
    /(?:not|n't) support (?:tools?\b|function.call)|support tool use|tool(?:s|.?call\w*|.use)? (?:is |are )?(?:not |un)supported|tools param requires|enable-auto-tool-choice/i,
  noToolChoice: /tool_choice/i,
  noStreamOptions: /stream_options|include_usage/i,
  /** Calls that another model made, which came with no reasoning. */
  needsReasoning: /missing.{0,3}reasoning_content|reasoning_content.{0,40}(?:must be passed|is missing)/i,
  noReasoningBack: /messages.{0,80}reasoning(?!_effort)|reasoning_(?:content|details)/i,
  noEncryptedReasoning: /encrypted.content/i,
  noReasoningSummary: /reasoning.summar/i,
  /** A chat template with no system role, or none for two user messages running. */
  strictRoles: /roles must alternate|system role not supported|developer instruction is not enabled/i,
  nineLetterIds: /tool.call.ids?\b.{0,80}length (?:of )?9/i,
};

export type Quirk = keyof typeof REFUSALS;
export type Quirks = ReadonlySet<Quirk>;

/** The quirk that a fault shows, unless the request allowed for it already. */
export function quirkBehind({ kind, facts: { raw = '' } }: ModelFault, known: Quirks): Quirk | undefined {
  // A chat template that throws is a 500, and a router with no provider that takes tools gives a 404.
  if (kind !== 'refused' && kind !== 'unavailable' && kind !== 'address') return undefined;
  const quirk = (Object.keys(REFUSALS) as Quirk[]).find((name) => REFUSALS[name].test(raw));
  return quirk && !known.has(quirk) ? quirk : undefined;
}
