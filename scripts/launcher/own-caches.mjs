// The code caches that come with Wilk are valid only for the Node that built them. Under another, it keeps its own.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { stateFolder } from '../../src/files/paths.ts';

/** A cache that is written after its chunk has run also holds the functions that ran. */
const SETTLE_MS = 100;
const KEPT_MS = 7 * 24 * 3_600_000;

// Not under ~/.cache: these files are code, and sandboxes commonly let commands write there.
const parent = `${stateFolder()}/code-cache`;

// Under sudo, root must neither run what the user can write nor leave files in their home.
const isOwn = (path) => existsSync(path) && statSync(path).uid === process.getuid();

function removeOldFolders() {
  for (const name of readdirSync(parent)) {
    if (Date.now() - statSync(`${parent}/${name}`).mtimeMs > KEPT_MS) rmSync(`${parent}/${name}`, { recursive: true });
  }
}

/** `id` must change with the source, of which V8 checks only the length. */
export function ownCaches(id) {
  const folder = `${parent}/${id}-${process.version}-${process.arch}`;
  const unsaved = new Map();
  let timer;

  function save() {
    try {
      if (!unsaved.size || !isOwn(homedir())) return;
      if (mkdirSync(folder, { recursive: true, mode: 0o700 })) removeOldFolders();
      for (const [name, script] of unsaved) {
        const temporary = `${folder}/${name}.${process.pid}`;
        writeFileSync(temporary, script.createCachedData());
        renameSync(temporary, `${folder}/${name}.cache`);
      }
    } catch {
      // On a full or read-only disk, Wilk only starts more slowly.
    } finally {
      unsaved.clear();
    }
  }

  return {
    folder: isOwn(folder) ? folder : undefined,
    saveLater(name, script) {
      unsaved.set(name, script);
      if (!timer) process.on('exit', save);
      timer = timer?.refresh() ?? setTimeout(save, SETTLE_MS).unref();
    },
  };
}
