import * as z from 'zod';

// A greeting and the engine's `hello` open every connection, and keep their shape in every version.

/** A connection that sends no greeting only asks whether the engine lives, and counts for nothing. */
export const greeting = z.object({
  version: z.string(),
  /** Whether somebody is looking. A command such as `tasks approve` only calls in. */
  watching: z.boolean(),
});
export type Greeting = z.infer<typeof greeting>;

/** The refusal of an engine that no viewer has given settings to. */
export const UNCONFIGURED = 'The engine has no settings yet.';
