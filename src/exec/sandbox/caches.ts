import { execa } from 'execa';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isWithin } from '../../files/paths.ts';
import { bind, existing, type Mount } from './mounts.ts';
import { SCRATCH, type Namespaces } from './namespaces.ts';
import { withoutSecrets } from './secrets.ts';

interface Cache {
  /** Tells the program where its folder is. */
  variable: string;
  /** In the home folder. Without one, the cache is under XDG_CACHE_HOME unless the variable is set. */
  usual?: string;
  /** The part of the folder that is a cache. */
  part?: string;
  /** Files in the folder that an empty stand-in needs too. */
  settings?: string[];
}

const CACHES: Cache[] = [
  { variable: 'XDG_CACHE_HOME', usual: '.cache' },
  { variable: 'npm_config_cache', usual: '.npm' },
  { variable: 'PNPM_HOME', usual: '.local/share/pnpm', part: 'store' },
  { variable: 'YARN_GLOBAL_FOLDER', usual: '.yarn/berry' },
  { variable: 'BUN_INSTALL_CACHE_DIR', usual: '.bun/install/cache' },
  { variable: 'CARGO_HOME', usual: '.cargo', settings: ['config', 'config.toml'] },
  { variable: 'GOPATH', usual: 'go', part: 'pkg' },
  { variable: 'GRADLE_USER_HOME', usual: '.gradle', settings: ['gradle.properties'] },
  ...['NPM_CONFIG_CACHE', 'YARN_CACHE_FOLDER', 'PIP_CACHE_DIR', 'UV_CACHE_DIR', 'GOCACHE', 'GOMODCACHE'].map(
    (variable) => ({ variable }),
  ),
];

/** Where a command finds a cache that can't be at its usual path. */
const STAND_INS = '/run/wilk';

export interface Caches {
  mounts: Mount[];
  env: Record<string, string>;
}

export interface CacheOptions {
  namespaces: Namespaces;
  mountProgram: string;
  home: string;
  env: Record<string, string>;
  /** What commands may write to anyway. */
  writable: string;
}

/** Makes `<folder>/files` show `real`, and keep changes to itself. Not every kernel or file system allows that. */
async function overlay({ namespaces, mountProgram }: CacheOptions, real: string, folder: string): Promise<boolean> {
  if (/[,:\\"]/.test(real) || ['/tmp', '/var/tmp'].includes(real)) return false;
  const layers = `userxattr,lowerdir=${real},upperdir=${folder}/changes,workdir=${folder}/work`;
  const [program, ...args] = [...namespaces.entry, mountProgram, '-n', '-t', 'overlay', '-o', layers];
  const options = { env: {}, extendEnv: false, cwd: '/', reject: false };
  return !(await execa(program, [...args, 'overlay', `${folder}/files`], options)).failed;
}

async function openCache({ variable, usual, part = '', settings = [] }: Cache, options: CacheOptions): Promise<Caches> {
  const { namespaces, home, env, writable } = options;
  const named = env[variable]?.split(':')[0] || (usual && join(home, usual));
  if (!named) return { mounts: [], env: {} };
  const [real] = existing([join(named, part)], (stats) => stats.isDirectory());
  if (isWithin(writable, real ?? named)) return { mounts: [], env: {} };

  const folder = `${SCRATCH}/caches/${variable}`;
  const files = `${folder}/files`;
  for (const name of ['files', 'changes', 'work'])
    mkdirSync(namespaces.fromOutside(`${folder}/${name}`), { recursive: true });
  if (real && (await overlay(options, real, folder)))
    return { mounts: [bind('cache', real, files)], env: { [variable]: env[variable] || named } };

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
  return {
    mounts: opened.flatMap(({ mounts }) => mounts),
    env: Object.fromEntries(opened.flatMap(({ env }) => Object.entries(env))),
  };
}
