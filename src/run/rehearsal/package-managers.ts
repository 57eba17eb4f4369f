// Asks the project's package managers where they fetch from, which also shows whether they start.
import { allowsHost } from '../../config/hosts.ts';
import { ProjectFiles } from '../../workspace/checks/project-files.ts';
import { packageManagerOf } from '../../workspace/checks/scripts.ts';
import { causeOf } from '../../workspace/output/error-lines.ts';
import type { Probes } from './probes.ts';

interface PackageManager {
  name: string;
  isUsed: (files: ProjectFiles) => boolean;
  /** Prints the addresses that it fetches from. Absent where it has no way to say. */
  query?: (files: ProjectFiles) => string;
  /** The project's commands start through it. */
  runsScripts?: boolean;
}

export interface Registry {
  manager: string;
  /** As `--allow-host` takes them. Empty if they are not known. */
  hosts: string[];
  /** Those that the sandbox would refuse. */
  refused: string[];
  /** Why it doesn't start, with the remedy. */
  fault?: string;
}

/** Its public index keeps the files on a second host. */
const PIP_HOSTS = `from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command("install").parse_args([])[0]
print(options.index_url, *options.extra_index_urls)
if options.index_url == PyPI.simple_url: print("https://" + PyPI.file_storage_domain)`;

/** In a workspace's folder, npm refuses to say without the flag. */
const NPM_REGISTRY = 'npm config get registry --workspaces=false';

const ofNode = (name: string, query: PackageManager['query']): PackageManager => ({
  name,
  isUsed: (files) => files.has('package.json') && packageManagerOf(files) === name,
  query,
  runsScripts: true,
});
const environmentIn = (files: ProjectFiles): string | undefined =>
  ['.venv', 'venv'].find((folder) => files.has(`${folder}/bin/python`));

const PACKAGE_MANAGERS: PackageManager[] = [
  ofNode('npm', () => NPM_REGISTRY),
  ofNode('pnpm', () => 'pnpm config get registry'),
  ofNode('yarn', (files) => `yarn config get ${files.has('.yarnrc.yml') ? 'npmRegistryServer' : 'registry'}`),
  ofNode('bun', () => `bun --version && { ${NPM_REGISTRY} || :; }`),
  {
    name: 'uv',
    isUsed: (files) => files.has('uv.lock'),
    query: () => `grep -oE '(registry|url) = "https?://[^/"]+' uv.lock | sort -u`,
  },
  {
    name: 'pip',
    isUsed: (files) => !files.has('uv.lock') && environmentIn(files) !== undefined,
    query: (files) => `${environmentIn(files)}/bin/python -c '${PIP_HOSTS}'`,
  },
  { name: 'go', isUsed: (files) => files.has('go.mod'), query: () => 'go env GOPROXY' },
  { name: 'cargo', isUsed: (files) => files.has('Cargo.toml') },
  { name: 'mvn', isUsed: (files) => files.has('pom.xml') },
];

function addressesIn(text: string): URL[] {
  const found = (text.match(/https?:\/\/[^\s,|"']+/g) ?? []).filter((address) => URL.canParse(address));
  return [...new Map(found.map((address) => [new URL(address).host, new URL(address)])).values()];
}

/** `allowed` is `commands.hosts`. A manager that is not on `PATH` is left out. */
export async function registriesOf(probes: Probes, root: string, allowed: readonly string[]): Promise<Registry[]> {
  const files = new ProjectFiles(root);
  const isAllowed = ({ hostname, port, protocol }: URL): boolean =>
    allowsHost(allowed, hostname, Number(port) || (protocol === 'http:' ? 80 : 443));
  const ask = async ({ name, query, runsScripts }: PackageManager): Promise<Registry[]> => {
    const { isOk = true, stdout = '', output = '' } = query ? await probes.run(query(files)) : {};
    const isBroken = !isOk && runsScripts;
    if (isBroken && (await probes.missingPrograms([name])).length) return [];
    const addresses = isOk ? addressesIn(stdout) : [];
    const fault = `${name} can't start in the sandbox (${causeOf(output) ?? 'it says nothing'}). If it fetches its own version, run "${name} --version" here first.`;
    return [
      {
        manager: name,
        hosts: addresses.map(({ host }) => host),
        refused: addresses.filter((address) => !isAllowed(address)).map(({ host }) => host),
        fault: isBroken ? fault : undefined,
      },
    ];
  };
  return (await Promise.all(PACKAGE_MANAGERS.filter(({ isUsed }) => isUsed(files)).map(ask))).flat();
}
