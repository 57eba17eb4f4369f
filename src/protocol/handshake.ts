import * as z from 'zod';

// A greeting and the engine's `hello` open every connection, and keep their shape in every version.

/** A connection that sends no greeting only checks that the engine is alive, and is not a viewer. */
export const greeting = z.object({
  version: z.string(),
  /** Whether somebody is looking. A command such as `tasks approve` only sends a request. */
  watching: z.boolean(),
});
export type Greeting = z.infer<typeof greeting>;

/** The refusal of an engine that no viewer has given settings to. */
export const UNCONFIGURED = 'The engine has no settings yet.';
