// What the night's commands will find around them, seen from a clean checkout. `wilk doctor` looks at the same.
import type { CleanCheckout } from '../../git/checkouts/clean-checkout.ts';
import type { Invocation } from '../../protocol/intents.ts';
import { quoteWord } from '../../text/shell.ts';
import { registriesOf, type Registry } from './package-managers.ts';
import { Probes, bareProgramsIn } from './probes.ts';

export interface Surroundings {
  /** Of the programs that the commands name. */
  missing: string[];
  /** Empty outside the sandbox, where every host is reached. */
  registries: Registry[];
  /** What keeps those commands from working, each with its remedy. */
  faults: string[];
}

/** `root` is the user's own folder. */
export async function lookAround(
  checkout: CleanCheckout,
  invocation: Invocation,
  { root, commands, signal }: { root: string; commands: readonly string[]; signal?: AbortSignal },
): Promise<Surroundings> {
  const probes = new Probes(checkout, invocation, signal);
  const programs = [...new Set(commands)].flatMap(bareProgramsIn);
  const [missing, links, registries] = await Promise.all([
    probes.missingPrograms(programs),
    probes.brokenLinks(),
    checkout.checkouts.options.isConfined ? registriesOf(probes, root, invocation.settings['commands.hosts']) : [],
  ]);
  const faults = [
    ...links.map(
      ({ link, target }) =>
        `${link} links to ${target}, which the night's commands can't see. Install a copy in its place, or show it: wilk config set commands.read ${quoteWord(JSON.stringify([target]))}`,
    ),
    ...registries.flatMap(({ manager, fault }) => (fault && programs.includes(manager) ? fault : [])),
  ];
  return { missing, registries, faults };
}
