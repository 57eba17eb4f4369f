import type { Intent, IntentOf, Result } from '../../protocol/intents.ts';
import type { Engine } from '../engine.ts';

/** A handler that throws refuses its intent, and the viewer is told why. */
export type Handlers<Types extends Intent['type']> = {
  [Type in Types]: (engine: Engine, intent: IntentOf<Type>) => Result | void | Promise<Result | void>;
};
