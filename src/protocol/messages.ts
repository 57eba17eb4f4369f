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

/** A picture for the model. `file` is its name in the session's `images` folder. */
export const image = z.object({
  file: z.string(),
  type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  width: z.number(),
  height: z.number(),
  bytes: z.number(),
});
export type Image = z.infer<typeof image>;

/** A conversation as a transport gets it. */
export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; text: string; calls: ToolCall[]; providerData?: ProviderData }
  | { role: 'tool'; callId: string; text: string; images?: Image[] };

export function imagesOf(messages: readonly Message[]): Image[] {
  const all: Image[] = [];
  for (const message of messages) if (message.role !== 'assistant' && message.images) all.push(...message.images);
  return all;
}
