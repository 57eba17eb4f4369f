import { messageOf } from '../../text/errors.ts';

/** A `fault` keeps Wilk from working, and a `warning` costs a feature. The text of either holds the remedy. */
export interface Diagnosis {
  verdict: 'fine' | 'warning' | 'fault' | 'unchecked';
  text: string;
}

export interface Finding extends Diagnosis {
  topic: string;
}

export const fine = (text: string): Diagnosis => ({ verdict: 'fine', text });
export const warning = (text: string): Diagnosis => ({ verdict: 'warning', text });
export const fault = (error: unknown): Diagnosis => ({ verdict: 'fault', text: messageOf(error) });
