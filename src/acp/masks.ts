import { join } from 'node:path';
import type { AcpAgent } from '../config/acp-agents.ts';
import { stateFoldersOf } from '../config/agent-needs.ts';
import type { Session } from '../runtime/context.ts';
import { loginIn, plainTextOf } from './confined/login.ts';
import { secretsIn } from './confined/renewal.ts';
import { realPathOf } from './confined/user-files.ts';
import { SHORTEST_SECRET } from '../config/secret-variables.ts';

/** From here on, these are neither shown, nor stored, nor committed. */
export function mask({ secrets }: Session, values: readonly string[]): void {
  secrets.add(values.filter(({ length }) => length >= SHORTEST_SECRET));
}

export function maskLogins(session: Session, agent: AcpAgent): void {
  for (const { path, login } of stateFoldersOf(agent, session.invocation.env)) {
    const file = login && realPathOf(join(path, login), session.project.root);
    if (file) mask(session, secretsIn(loginIn(plainTextOf(file)) ?? {}));
  }
}
