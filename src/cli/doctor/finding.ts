import { messageOf } from '../../text/errors.ts';

/** A `fault` keeps Wilk from working, and a `warning` costs a feature. The text of either holds the remedy. */
export interface Result {
  verdict: 'fine' | 'warning' | 'fault' | 'unchecked';
  text: string;
}

export interface Finding extends Result {
  topic: string;
}

export const fine = (text: string): Result => ({ verdict: 'fine', text });
export const warning = (text: string): Result => ({ verdict: 'warning', text });
export const fault = (error: unknown): Result => ({ verdict: 'fault', text: messageOf(error) });
