import { publicSession } from '../../report/public-json.ts';
import { loadView } from '../load-view.ts';

export async function exportSession(name: string, _flags: { format?: string; output?: string }): Promise<void> {
  process.stdout.write(`${JSON.stringify(publicSession((await loadView(name)).state), null, 2)}\n`);
}
