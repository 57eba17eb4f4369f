// Replies written out frame by frame, as a server streams them.
import type { Reply } from './model.ts';

export const DONE = '[DONE]';

export const frame = (event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
export const body = (text: string): Reply => ({ raw: (response) => response.end(text) });
export const events = (...all) => body(all.map(frame).join(''));
export const delta = (fields, finish_reason?: string) => ({ choices: [{ delta: fields, finish_reason }] });
export const finish = (reason = 'stop') => delta({}, reason);
export const fragment = ({ name, args, ...rest }: Record<string, unknown>) =>
  delta({ tool_calls: [{ ...rest, function: { name, arguments: args } }] });
