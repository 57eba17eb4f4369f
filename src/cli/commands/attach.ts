import { LocalLink } from '../../client/local-link.ts';
import { findSession } from '../../journal/catalogue.ts';
import { sanitise } from '../../text/sanitise.ts';
import { attachedTo, settingsFor } from '../invocation.ts';
import { branchReaderOver } from '../read-branch.ts';
import { canShowDashboard } from '../stdio.ts';

async function attachHere(name: string): Promise<void> {
  const session = attachedTo(findSession(name, process.cwd()));
  if (!canShowDashboard()) return (await import('../viewers/plain.ts')).follow(new LocalLink(session));
  return (await import('../viewers/dashboard.ts')).showLocalDashboard({ session }, settingsFor(session.cwd));
}

async function attachOverSsh(name: string, host: string): Promise<void> {
  const link = new (await import('../../client/ssh-link.ts')).SshLink(host, name);
  try {
    await link.connect((text) => process.stderr.write(sanitise(text)));
    if (!canShowDashboard()) return await (await import('../viewers/plain.ts')).follow(link, branchReaderOver(link));
    const comeBack = `wilk attach ${link.session} --host ${host.includes('[') ? `'${host}'` : host}`;
    await (await import('../viewers/dashboard.ts')).showRemoteDashboard(link, settingsFor(process.cwd()), comeBack);
  } finally {
    link.close();
  }
}

export function attach(name: string, { host }: { host?: string }): Promise<void> {
  return host === undefined ? attachHere(name) : attachOverSsh(name, host);
}
