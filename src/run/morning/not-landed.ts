/** Why a landing can't go on. `stopped` is for what only the user can clear away, and `id` is the step that is stuck. */
export class NotLanded extends Error {
  constructor(
    readonly status: 'stopped' | 'failed',
    reason: string,
    readonly id?: string,
  ) {
    super(reason);
  }
}
