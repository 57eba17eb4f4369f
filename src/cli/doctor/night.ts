// The part of a rehearsal that needs no plan, and runs none of the project's checks.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireSandbox } from '../../exec/sandbox/programs.ts';
import { removeAll } from '../../files/remove.ts';
import { Checkouts } from '../../git/checkouts/checkouts.ts';
import { Repository } from '../../git/repository.ts';
import type { Invocation } from '../../protocol/intents.ts';
import { lookAround } from '../../run/rehearsal/surroundings.ts';
import { messageOf } from '../../text/errors.ts';
import { projectChecks } from '../../workspace/project-checks.ts';
import { fault, fine, warning, type Diagnosis } from './finding.ts';

const REHEARSE = '"wilk run <plan.md> --dry-run" tries the set-up and the checks too.';

async function lookAtCommit(checkouts: Checkouts, invocation: Invocation, root: string): Promise<Diagnosis[]> {
  const head = (await checkouts.repository.resolve('HEAD')) ?? '';
  const commands = projectChecks(root).map(({ command }) => command);
  const { missing, faults } = await checkouts.withClean(async (checkout) => {
    await checkout.prepare(await checkouts.store.treeOf(head), head, async () => 'The doctor installs nothing.');
    return lookAround(checkout, invocation, { root, commands });
  });
  const isLeftToSetup = invocation.settings['worktree.setup'] !== undefined;
  const found = [
    ...faults.map(fault),
    ...missing.map((name) => warning(`The project's checks need ${name}, which is not on PATH. Install it.`)),
    ...(checkouts.packages.missing && !isLeftToSetup
      ? [warning(`The project's packages are not installed. Run "${checkouts.packages.missing.command}".`)]
      : []),
  ];
  return found.length ? found : [fine(`Commands start in a checkout of this project. ${REHEARSE}`)];
}

/** Whether `--unattended` could start in this folder. */
export async function checkNight(invocation: Invocation, root: string): Promise<Diagnosis[]> {
  const { env, settings } = invocation;
  const repository = await Repository.around(root, env, '--unattended').catch(messageOf);
  if (typeof repository === 'string') return [{ verdict: 'unchecked', text: repository }];
  try {
    requireSandbox(env);
  } catch {
    return [warning('--unattended refuses to start without the sandbox, unless with --no-confirm.')];
  }
  const folder = mkdtempSync(join(tmpdir(), 'wilk-doctor-'));
  let checkouts: Checkouts | undefined;
  try {
    checkouts = await Checkouts.open(repository, {
      folder,
      isConfined: true,
      settings: () => ({ env, hosts: settings['commands.hosts'] }),
    });
    return await lookAtCommit(checkouts, invocation, root);
  } catch (error) {
    return [fault(error)];
  } finally {
    await checkouts?.close();
    await removeAll(folder);
  }
}
