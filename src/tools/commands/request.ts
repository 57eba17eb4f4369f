import type { Origin } from '../../policy/judge.ts';

export interface CommandRequest {
  command: string;
  origin: Origin;
  /** Without one, a model's command in the foreground has `commands.timeout_s`, and any other has none. */
  timeoutSeconds?: number;
  background?: boolean;
  /** Shown with the question, such as which step this is the check of. */
  note?: string;
}
