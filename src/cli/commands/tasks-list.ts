import { listSessions } from '../../journal/catalogue.ts';
import { isBusy } from '../../session/tree.ts';

export async function listTasks({ active }: { active?: boolean; json?: boolean }): Promise<void> {
  const sessions = (await listSessions()).filter((session) => !active || isBusy(session));
  process.stdout.write(
    `${JSON.stringify(sessions.map(({ id, title, cwd, status, pid }) => ({ id, title, cwd, status, pid })))}\n`,
  );
}
