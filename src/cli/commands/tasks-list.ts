import { listSessions } from '../../journal/catalogue.ts';
import { isBusy } from '../../session/tree.ts';

export async function listTasks({ active, json }: { active?: boolean; json?: boolean }): Promise<void> {
  const sessions = (await listSessions()).filter((session) => !active || isBusy(session));
  if (json) {
    const listed = sessions.map(({ id, title, cwd, status, pid }) => ({ id, title, cwd, status, pid }));
    process.stdout.write(`${JSON.stringify(listed)}\n`);
  } else if (sessions.length) {
    const { sessionTable } = await import('../../report/session-table.ts');
    process.stdout.write(sessionTable(sessions, Date.now(), process.stdout.columns));
  } else {
    process.stderr.write(
      active ? 'No session is running or waiting.\n' : 'There is no session yet. Start one with "wilk".\n',
    );
  }
}
