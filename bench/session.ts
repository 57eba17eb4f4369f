import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../test/support/model.ts';
import { WILK, project } from '../test/support/project.ts';
import { scratchFolder } from '../test/support/scratch.ts';
import { openPty } from './pty.ts';

/** In the window's title once a turn has completed. */
export const FINISHED = '\x1b]2;✓';

/** Gives the prefix that it is installed under. */
export function installTarball() {
  const folder = scratchFolder();
  const npm = (...args: string[]) =>
    execFileSync('npm', [...args, '--silent', '--ignore-scripts'], { encoding: 'utf8' }).trim();
  npm('install', '-g', '--prefix', folder, join(folder, npm('pack', '--pack-destination', folder)));
  return folder;
}

/** Opens the dashboard on a scripted model, and runs a first turn, so that the engine is up. */
export async function warmSession(script: (request, number: number) => Reply | Promise<Reply>, options = {}) {
  const wilk = await project({
    ...options,
    script(request, number) {
      // Thousands of ever longer requests would otherwise pile up in this process.
      wilk.model.requests[number] = undefined;
      return number ? script(request, number - 1) : { text: 'Hello.' };
    },
  });
  const pty = openPty([...WILK, '--no-confirm', 'hello'], wilk);
  await pty.written(FINISHED);
  await sleep(300);
  return {
    wilk,
    pty,
    /** Sends a message, and gives the seconds and terminal kB until its turn has completed. */
    turn: async (text = 'go') => {
      const [start, bytes] = [performance.now(), pty.bytes];
      const begun = pty.written('\x1b]2;⋯');
      pty.type(`${text}\r`);
      await begun;
      return [((await pty.written(FINISHED)) - start) / 1000, (pty.bytes - bytes) / 1000];
    },
  };
}

const SECTION = (n: number) => `## Part ${n}: reading the dates

The parser takes a **two-digit year** such as \`${n}\` and hands it to \`Date\`, which counts from 1900. That is why
the ${n} reports from last week show a century too early, though *nothing* in the stored data is wrong.

- Split the text on slashes, and read each part as a number
- Add 2000 to a year below 100, before the date is built
- Refuse a month above 12, and say which field was at fault

\`\`\`ts
export function parse${n}(text: string): Date {
  const [month, day, year] = text.split('/').map(Number);
  return new Date(year < 100 ? 2000 + year : year, month - 1, day); // ${n}
}
\`\`\`

`;
const MARKDOWN = Array.from({ length: 14 }, (_, n) => SECTION(n + 1))
  .join('')
  .slice(0, 8500);

/** 8.5 kB of Markdown in 2,000 pieces, 200 a second. */
export function streamedReply(): Reply {
  let start = 0;
  const pieces = Array.from({ length: 2000 }, (_, n) => [
    () => sleep(Math.max(0, (start ||= performance.now()) + n * 5 - performance.now())),
    MARKDOWN.slice(Math.floor(n * 4.25), Math.floor((n + 1) * 4.25)),
  ]);
  return { pieces: pieces.flat() };
}

/** Types 200 keys, 40 ms apart, and gives the time that each took to be echoed. */
export async function echoTimes(pty: ReturnType<typeof openPty>) {
  const times: number[] = [];
  for (let n = 0; n < 200; n++) {
    const key = 'äöüß'[n % 4];
    const [echoed, start] = [pty.written(key), performance.now()];
    pty.type(n % 4 ? key : `\x15${key}`);
    times.push((await echoed) - start);
    if (n % 4 === 3) pty.type('\x15');
    await sleep(40);
  }
  return times;
}
