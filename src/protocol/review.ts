import * as z from 'zod';

/** `path` is from the top of the repository. */
const reviewersTest = z.object({ path: z.string(), text: z.string(), isExecutable: z.boolean().optional() });
export type ReviewersTest = z.infer<typeof reviewersTest>;

/** A fault whose check Wilk has seen fail. */
const finding = z.object({
  text: z.string(),
  check: z.string(),
  timeoutSeconds: z.number(),
  /** Of that failure. */
  output: z.string(),
  tests: z.array(reviewersTest),
  /** Its check passes on what landed. */
  isMended: z.boolean().optional(),
});
export type Finding = z.infer<typeof finding>;

export const review = z.object({
  /** The agent, profile or model. */
  by: z.string(),
  /** Why there was no review after all. */
  failure: z.string().optional(),
  findings: z.array(finding),
  /** Opinions, and what was alleged but not proved. */
  remarks: z.array(z.string()),
  /** The tests of what was not proved, which may be red. They never land. */
  keptOut: z.array(z.string()).optional(),
  /** The tests that landed with the step. */
  testsAdded: z.array(z.string()).optional(),
  cost: z.number().optional(),
});
export type Review = z.infer<typeof review>;
