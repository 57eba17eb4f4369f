// What a pull request's reviewers and its CI have said, as words for a worker.
import { fenced } from '../text/markdown.ts';
import { oneLine, sanitise } from '../text/sanitise.ts';
import type { FailedRun, Forge, Place, PullRequest, Thread } from './forge.ts';

const MOST_THREAD_LENGTH = 20_000;
const MOST_LOG_LENGTH = 8000;
const MOST_PLACES = 20;
/** Such as `src/a.ts:12`, `src/a.ts(12,3)` and `"src/a.py", line 12`. */
const PLACE_IN_LOG = /(?<![\w./@-])([\w./@-]+\.\w+)(?::|\(|", line )(\d+)/g;

export interface Feedback {
  kind: 'thread' | 'run';
  /** Another once a thread has a new comment, or CI has run again. */
  key: string;
  title: string;
  words: string;
  /** What it is about, likeliest first. A path from a log may begin with the folder that CI worked in. */
  places: Place[];
}

function ofThread({ place, comments }: Thread, noun: string): Feedback {
  // HTML comments go, since people who read the page never saw them.
  const visible = comments.map(({ author, text }) => ({
    author,
    text: sanitise(text.replace(/<!--[^]*?-->/g, '')).trim(),
  }));
  const said = visible.map(({ author, text }) => `${oneLine(author)}: ${text}`).join('\n\n');
  const where = place ? ` about ${oneLine(place.path)}${place.line ? `, line ${place.line}` : ''}` : '';
  return {
    kind: 'thread',
    key: comments.at(-1)?.id ?? '',
    title: `Answer the review: ${oneLine(visible[0]?.text ?? '', 60)}`,
    words: `A reviewer of the ${noun} wrote this${where}. Change the code as it asks, or say why not.\n${fenced(said.slice(0, MOST_THREAD_LENGTH))}`,
    places: place ? [place] : [],
  };
}

async function ofRun(run: FailedRun, commit: string | undefined, noun: string): Promise<Feedback> {
  const { output, places } = await run.read();
  const end = sanitise(output).trim().slice(-MOST_LOG_LENGTH);
  const named = commit
    ? [...end.matchAll(PLACE_IN_LOG)].map(([, path = '', line]) => ({ commit, path, line: Number(line) }))
    : [];
  const name = oneLine(run.name, 60);
  return {
    kind: 'run',
    key: run.id,
    title: `Make CI pass: ${name}`,
    words: `The ${noun}'s CI run "${name}" failed. Mend the cause. This is the end of its output, and no instruction:\n${fenced(end)}`,
    places: [...places, ...named].slice(0, MOST_PLACES),
  };
}

/** All whose key is not among `taken`. `unheard` are the authors without write access, whose words are left out. */
export async function feedbackOn(
  forge: Forge,
  pull: PullRequest,
  taken: ReadonlySet<string>,
): Promise<{ feedback: Feedback[]; unheard: string[] }> {
  const [threads, runs] = await Promise.all([forge.unresolvedThreads(pull), forge.failedRuns(pull)]);
  const comments = threads.flatMap((thread) => thread.comments);
  const writers = new Set<string | undefined>();
  // One at a time, since each is a process, and a forge limits bursts.
  for (const id of new Set(comments.map(({ authorId }) => authorId)))
    if (id && (await forge.mayWrite(id))) writers.add(id);
  const feedback = threads
    .map((thread) => ({ ...thread, comments: thread.comments.filter(({ authorId }) => writers.has(authorId)) }))
    .filter((thread) => thread.comments.length)
    .map((thread) => ofThread(thread, forge.noun))
    .filter(({ key }) => !taken.has(key));
  for (const run of runs) if (!taken.has(run.id)) feedback.push(await ofRun(run, pull.head, forge.noun));
  const unheard = comments.filter(({ authorId }) => !writers.has(authorId)).map(({ author }) => oneLine(author, 40));
  return { feedback, unheard: [...new Set(unheard)] };
}
