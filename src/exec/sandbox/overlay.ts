import { execa } from 'execa';
import { dirname, join } from 'node:path';
import type { Namespaces } from './namespaces.ts';

async function succeeds({ entry }: Namespaces, argv: string[]): Promise<boolean> {
  const [program = '', ...args] = [...entry, ...argv];
  return !(await execa(program, args, { env: {}, extendEnv: false, cwd: '/', reject: false })).failed;
}

/**
 * Makes `<folder>/files` show `real`, and keep changes in `<folder>/changes`. `<folder>/work` must exist too. Not every
 * kernel or file system allows it.
 */
export async function mountOverlay(
  namespaces: Namespaces,
  mount: string,
  real: string,
  folder: string,
): Promise<boolean> {
  if (/[,:\\"]/.test(real + folder) || ['/tmp', '/var/tmp'].includes(real)) return false;
  const layers = `userxattr,lowerdir=${real},upperdir=${folder}/changes,workdir=${folder}/work`;
  return succeeds(namespaces, [mount, '-n', '-t', 'overlay', '-o', layers, 'overlay', `${folder}/files`]);
}

export async function unmountOverlay(namespaces: Namespaces, mount: string, folder: string): Promise<void> {
  await succeeds(namespaces, [join(dirname(mount), 'umount'), '-n', '--lazy', `${folder}/files`]);
}
