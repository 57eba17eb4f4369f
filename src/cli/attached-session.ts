import type { LocalSession } from '../client/local-link.ts';
import { invocationFor } from './invocation.ts';

/** A session as a viewer with no flags joins it: a running engine keeps the settings that it has. */
export function attachedTo({ id, cwd }: { id: string; cwd: string }): LocalSession {
  return { id, cwd, takesOver: false, invocation: () => invocationFor(cwd) };
}
