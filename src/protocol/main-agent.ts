// Apart from the schemas, so that a viewer's first frame doesn't wait for them.

/** The id of the user's own conversation. An agent's is the id of its row. */
export const MAIN = 'main';
