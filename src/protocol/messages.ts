import * as z from 'zod';

export const toolCall = z.object({
  id: z.string(),
  name: z.string(),
  /** As the model sent them, which may not be JSON. */
  arguments: z.string(),
});
export type ToolCall = z.infer<typeof toolCall>;

/** What a server wants back with a reply (reasoning, signatures), for that server alone. */
export const providerData = z.object({ server: z.string(), fields: z.record(z.string(), z.unknown()) });
export type ProviderData = z.infer<typeof providerData>;

export const usage = z.object({
  input: z.number(),
  output: z.number(),
  cached: z.number(),
  cost: z.number().optional(),
});
export type Usage = z.infer<typeof usage>;

/** A conversation as a transport gets it. */
export type Message =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[]; providerData?: ProviderData }
  | { role: 'tool'; callId: string; text: string };
