import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** The licence of every package that has code in the bundles. */
export function licenceNotices(bundles) {
  const modules = bundles.flatMap(({ output }) => output).flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(modules.flatMap((id) => id.match(PACKAGE_FOLDER)?.[0] ?? []));
  return [...folders]
    .map(noticeOf)
    .sort((a, b) => a.localeCompare(b))
    .join('\n\n');
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map(read);
  return [`== ${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}
