/** A change that is not legal now. Nothing was recorded, and the message says why. */
export class Refusal extends Error {}
