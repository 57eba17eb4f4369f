/** The first words of the messages by which agents and servers say that an account has used up its allowance. */
export const USAGE_LIMITS = {
  /** Claude, Codex and Gemini. */
  hit: /you(?:['’]ve| have)? (?:hit|reached) your (?:(?:session|\d+-hour|daily|weekly|monthly|usage|spend|quota|fast|opus|sonnet|fable|gemini-\S+) ){0,3}(?:limit|cap)(?: (?:for this|set by) [\w ]+)?/,
  /** Claude, for a limit by any other name. */
  hitUntil: /you['’]ve (?:hit|reached) your [^.\n]{1,40}(?= · resets)/,
  /** Claude and Codex, with nothing left to pay for more. */
  outOf: /(?:you['’]re|you are|your (?:org|workspace) is) out of (?:extra usage|usage credits|usage|credits)/,
  /** Earlier versions of Claude, and Gemini, opencode and ChatGPT's server. */
  reached:
    /(?:(?:claude(?: ai)?|the) )?(?:(?:opus|sonnet|\d+[ -]hour|daily|weekly|monthly|session|usage) ){1,3}limit (?:has been )?reached(?: for gemini-[\w.-]+)?/,
  /** Gemini. */
  exhausted: /you have exhausted your (?:daily quota|capacity) on this model/,
  /** Qwen, Codex, opencode and OpenAI's API. */
  quota: /(?:(?:qwen oauth|subscription) )?quota exceeded|free usage exceeded|you exceeded your current quota/,
  /** Anthropic's API, and Claude with a key for it. */
  api: /(?:your )?credit balance is too low(?: to access the \w+ API)?|you have reached your specified (?:workspace )?API usage limits/,
};

const ANY = Object.values(USAGE_LIMITS)
  .map(({ source }) => source)
  .join('|');

/** For what is known to be an error. */
export const USAGE_LIMIT = new RegExp(ANY, 'i');

/** For a reply. A sentence that only talks about a limit goes on after those words, or has others before them. */
export const USAGE_LIMIT_AS_SENTENCE = new RegExp(`^(?:${ANY})(?:$|[.,:!|\\n]| [·∙•(])`, 'i');
