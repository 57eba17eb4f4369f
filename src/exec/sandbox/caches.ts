import { spawnSync } from 'node:child_process';
import { linkSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin, plainFilesIn } from '../../files/paths.ts';
import { entriesOf } from '../../files/walk.ts';
import { bind, existing, type Mount } from './mounts.ts';
import { SCRATCH, type Namespaces } from './namespaces.ts';
import { mountOverlay } from './overlay.ts';
import type { SandboxPrograms } from './programs.ts';
import { withoutSecrets } from './secrets.ts';
import { words } from './toolchains.ts';

interface Cache {
  /** Tells the program where its folder is. */
  variable: string;
  /** In the home folder. Without one, the cache is under XDG_CACHE_HOME unless the variable is set. */
  usual?: string;
  /** The part of the folder that is a cache. */
  part?: string;
  /** Files in the folder that an empty stand-in needs too. */
  settings?: string[];
  /** Whether an entry of the folder is something else, such as a log with the environment in it. */
  isPrivate?: (name: string) => boolean;
}

/** Every program keeps files in `~/.cache`, browsers and mail readers too. These are the ones for building and testing. */
const DEVELOPERS_CACHES = words(`
  node node-gyp yarn pnpm deno typescript ms-playwright ms-playwright-go Cypress puppeteer selenium electron electron-builder
  prisma mongodb-binaries esbuild pip pip-tools pipenv pipx uv pypoetry pdm hatch virtualenv pre-commit pyright-python conda
  rattler huggingface torch whisper matplotlib go-build golangci-lint staticcheck cargo-zigbuild sccache ccache zig bazel
  bazelisk vcpkg coursier composer gem cabal mix mise buf fontconfig nix
`);

/** Maven has no variable for its repository, so this one is Wilk's. */
const MAVEN = 'WILK_MAVEN_REPOSITORY';

const CACHES: Cache[] = [
  { variable: 'XDG_CACHE_HOME', usual: '.cache', isPrivate: (name) => !DEVELOPERS_CACHES.includes(name) },
  { variable: 'npm_config_cache', usual: '.npm', isPrivate: (name) => name === '_logs' },
  { variable: 'PNPM_HOME', usual: '.local/share/pnpm', part: 'store' },
  { variable: 'YARN_GLOBAL_FOLDER', usual: '.yarn/berry' },
  { variable: 'BUN_INSTALL_CACHE_DIR', usual: '.bun/install/cache' },
  { variable: 'CARGO_HOME', usual: '.cargo', settings: ['config', 'config.toml'] },
  { variable: 'GOPATH', usual: 'go', part: 'pkg' },
  { variable: MAVEN, usual: '.m2/repository' },
  {
    variable: 'GRADLE_USER_HOME',
    usual: '.gradle',
    settings: ['gradle.properties'],
    isPrivate: (name) => name === 'daemon',
  },
  ...['NPM_CONFIG_CACHE', 'YARN_CACHE_FOLDER', 'PIP_CACHE_DIR', 'UV_CACHE_DIR', 'GOCACHE', 'GOMODCACHE'].map(
    (variable) => ({ variable }),
  ),
];

/** Where a command finds a cache that can't be at its usual path. */
const STAND_INS = '/run/wilk';

interface OpenCache {
  mounts: Mount[];
  env: Record<string, string>;
}

export interface Caches extends OpenCache {
  /** As the user names them, which may be through a link. */
  paths: string[];
  /** What commands have put there that is no tool's cache, as the engine finds it: `mvn install`'s output, or the project's own files. */
  outputs(): string[];
}

export interface CacheOptions {
  namespaces: Namespaces;
  programs: SandboxPrograms;
  home: string;
  env: Record<string, string>;
  /** What commands may write to anyway. */
  writable: string;
}

/** An overlay leaves out each name that its changes have as the device 0, 0. That costs a command no mount. */
function leaveOut(names: string[], changes: string, mknod: string): boolean {
  const [first, ...others] = names.map((name) => join(changes, name));
  if (!first) return true;
  if (spawnSync(mknod, [first, 'c', '0', '0'], { env: {} }).status !== 0) return false;
  for (const path of others) linkSync(first, path);
  return true;
}

async function openCache(
  { variable, usual, part = '', settings = [], isPrivate }: Cache,
  options: CacheOptions,
): Promise<OpenCache> {
  const { namespaces, programs, home, env, writable } = options;
  const named = env[variable]?.split(':')[0] || (usual && join(home, usual));
  if (!named) return { mounts: [], env: {} };
  const [real] = existing([join(named, part)], (stats) => stats.isDirectory());
  if (isWithin(writable, real ?? named)) return { mounts: [], env: {} };

  const folder = `${SCRATCH}/caches/${variable}`;
  const files = `${folder}/files`;
  for (const name of ['files', 'changes', 'work'])
    mkdirSync(namespaces.fromOutside(`${folder}/${name}`), { recursive: true });
  const hidden = real && isPrivate ? entriesOf(real).flatMap(({ name }) => (isPrivate(name) ? name : [])) : [];
  const changes = namespaces.fromOutside(`${folder}/changes`);
  if (
    real &&
    leaveOut(hidden, changes, programs.mknod) &&
    (await mountOverlay(namespaces, programs.mount, real, folder))
  ) {
    const leftOut = hidden.map((name): Mount => ({ path: join(real, name), kind: 'hidden', args: [] }));
    return { mounts: [bind('cache', real, files), ...leftOut], env: { [variable]: env[variable] || named } };
  }

  for (const path of existing(settings.map((name) => join(named, name))))
    writeFileSync(namespaces.fromOutside(`${files}/${basename(path)}`), withoutSecrets(readFileSync(path, 'utf8')));
  const standIn = `${STAND_INS}/${variable}`;
  return { mounts: [bind('private', standIn, files)], env: { [variable]: standIn } };
}

/**
 * Caches that package managers can write to. They start with what the user's hold, so that nothing is fetched again,
 * but no change reaches those: a poisoned package there would later run outside the sandbox.
 */
export async function openCaches(options: CacheOptions): Promise<Caches> {
  const opened = await Promise.all(CACHES.map((cache) => openCache(cache, options)));
  const { [MAVEN]: repository, ...env } = Object.fromEntries(opened.flatMap(({ env }) => Object.entries(env)));
  const isStandIn = repository?.startsWith(STAND_INS);
  if (isStandIn) env.MAVEN_OPTS = `-Dmaven.repo.local=${repository} ${options.env.MAVEN_OPTS ?? ''}`.trim();
  const maven = options.namespaces.fromOutside(`${SCRATCH}/caches/${MAVEN}`);
  const general = options.namespaces.fromOutside(`${SCRATCH}/caches/XDG_CACHE_HOME/files`);
  const written = join(maven, isStandIn ? 'files' : 'changes');
  return {
    mounts: opened.flatMap(({ mounts }) => mounts),
    env,
    paths: opened.flatMap(({ env }) => Object.values(env)),
    outputs: () => [
      ...(repository ? plainFilesIn(written) : [])
        .filter((path) => basename(path) === 'maven-metadata-local.xml')
        .map((path) => join(maven, 'files', dirname(path))),
      ...entriesOf(general).flatMap(({ name }) => (DEVELOPERS_CACHES.includes(name) ? [] : join(general, name))),
    ],
  };
}
