import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { messageOf } from '../text/errors.ts';
import { locate } from '../workspace/location.ts';
import { listProjectFiles } from '../workspace/ripgrep.ts';
import { isSecret } from '../workspace/sensitive.ts';
import { requireExisting } from '../workspace/text-file.ts';

const GENERATED = /\.(lock|map|svg|min\.js|min\.css)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$/;

async function filesUnder(project: string, entry: string, signal: AbortSignal): Promise<string[]> {
  const source = locate(project, entry);
  // A project needs no trust to name a path inside itself, so such a path must not lead out.
  if (source.isOutside && !isAbsolute(source.name))
    throw new Error(`${source.name} is a link out of the project. To search there, name the place it leads to.`);
  if (source.isSecret) throw new Error(`${source.name} may hold secrets, which are never indexed.`);
  requireExisting(source);
  if (!statSync(source.real).isDirectory()) return [source.path];
  const prefix = source.path === '.' ? '' : `${source.path}/`;
  const paths = (await listProjectFiles(source.real, signal)).map((path) => prefix + path);
  return paths.filter((path) => !isSecret(path) && !GENERATED.test(path));
}

/** The files that `rag.paths` names, and a sentence for each entry that can't be used. */
export async function ragSources(
  project: string,
  entries: string[],
  signal: AbortSignal,
): Promise<{ paths: string[]; faults: string[] }> {
  const listings = await Promise.allSettled(
    (entries.length ? entries : ['.']).map((entry) => filesUnder(project, entry, signal)),
  );
  signal.throwIfAborted();
  return {
    paths: [...new Set(listings.flatMap((listing) => (listing.status === 'fulfilled' ? listing.value : [])))],
    faults: listings.flatMap((listing) =>
      listing.status === 'rejected' ? `In the setting rag.paths: ${messageOf(listing.reason)}` : [],
    ),
  };
}
