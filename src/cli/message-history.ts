import { ProjectHistory } from '../client/message-history.ts';
import type { LocalSession } from '../client/local-link.ts';
import { hideKeys, keysOf } from '../config/keys.ts';
import { maskKeyShapes } from '../text/key-shapes.ts';

/** It outlives its sessions, so it hides both the keys that Wilk knows and whatever looks like one. */
export function historyFor(session: LocalSession): ProjectHistory {
  return new ProjectHistory(session.cwd, (text) => maskKeyShapes(hideKeys(text, keysOf(session.invocation()))));
}
