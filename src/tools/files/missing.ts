import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Location } from '../../workspace/location.ts';
import { listProjectFiles } from '../../workspace/ripgrep.ts';
import { requireExisting } from '../../workspace/text-file.ts';
import type { NodeContext } from '../../runtime/context.ts';

const NAMESAKES_SHOWN = 3;

/** Models often have a file's name right and its folder wrong, so a miss says where else that name is. */
export async function requireFound({ workspace, signal }: NodeContext, file: Location): Promise<void> {
  if (existsSync(file.real)) return;
  const paths = file.isOutside ? [] : await listProjectFiles(workspace.root, signal);
  const namesakes = paths.filter((path) => basename(path) === basename(file.name)).slice(0, NAMESAKES_SHOWN);
  if (namesakes.length) throw new Error(`${file.name} does not exist. Did you mean ${namesakes.join(' or ')}?`);
  requireExisting(file);
}
