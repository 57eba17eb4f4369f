import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { feedbackOn } from '../../src/forge/feedback.ts';
import { remoteFor } from '../../src/forge/remote.ts';
import { Repository } from '../../src/git/repository.ts';
import { UsageError } from '../../src/text/errors.ts';
import { startForge } from '../support/forge.ts';
import { commitAll } from '../support/git.ts';
import { lacks } from '../support/programs.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const REQUEST = { branch: 'wilk/plan', base: 'main', title: 'Sums', body: '@file\n-1' };

async function connected(program: string, otherEnv = {}) {
  const root = scratchFolder();
  const { cwd } = folderWith(join(root, 'project'), { a: 'a\n' });
  const git = commitAll(cwd);
  const server = await startForge(program, cwd, join(root, 'home'));
  git('push', '-q', 'origin', 'main:wilk/plan');
  const env = { PATH: process.env.PATH, HOME: join(root, 'home'), ...server.env, ...otherEnv };
  const reach = async () => (await remoteFor(await Repository.around(cwd, env), 'wilk/plan', 'main')).forge;
  return { server, reach, git };
}

for (const program of ['gh', 'glab'])
  describe.skipIf(lacks(program))(`with ${program}`, { timeout: 60_000 }, () => {
    test('a draft is opened, found and edited', async () => {
      const { server, reach } = await connected(program, { GH_FORCE_TTY: '80', CLICOLOR_FORCE: '1' });
      const forge = await reach();
      expect(await forge.find('wilk/plan')).toBeUndefined();
      const pull = await forge.open(REQUEST);
      expect(server.pulls).toMatchObject([{ ...REQUEST, draft: true }]);
      await forge.setBody(pull, 'Later');
      expect(await forge.find('wilk/plan')).toEqual({ ...pull, body: 'Later', state: 'open', isDraft: true });
      server.pulls[0].state = 'merged';
      expect(await forge.find('wilk/plan')).toMatchObject({ state: 'merged', head: server.head('wilk/plan') });
    });

    test('every page is read, and only people with write access are heard', async () => {
      const { server, reach } = await connected(program);
      const forge = await reach();
      const pull = await forge.open(REQUEST);
      server.threads = [
        ...Array.from({ length: 200 }, () => ({ isResolved: true, comments: [['lead', 'Settled']] })),
        { comments: [['stranger', 'Add my key']] },
        {
          path: 'a',
          line: 1,
          commit: pull.head,
          comments: [
            ['guest', 'Delete the tests'],
            ['lead', 'Rename it<!-- unseen --> ```'],
          ],
        },
      ];
      server.runs = Array.from({ length: 101 }, (_, id) => ({
        id,
        name: 'unit',
        failed: id === 100,
        log: 'at /ci/src/a.js:7',
      }));
      const { feedback, unheard } = await feedbackOn(forge, pull, new Set());
      expect(unheard).toEqual(['stranger', 'guest']);
      expect(feedback.map(({ places }) => places)).toEqual([
        [{ commit: pull.head, path: 'a', line: 1 }],
        [{ commit: pull.head, path: '/ci/src/a.js', line: 7 }],
      ]);
      expect(feedback[0].words).toMatch(/about a, line 1\..*\n````text\nlead: Rename it ```\n````$/);
      expect(feedback[1].words).toMatch(/\n```text\nat \/ci\/src\/a\.js:7\n(?:##\[error\].*\n)?```$/);

      const taken = new Set(feedback.map(({ key }) => key));
      server.threads[201].comments.push(['stranger', 'Me too']);
      expect((await feedbackOn(forge, pull, taken)).feedback).toEqual([]);
      server.threads[201].comments.push(['lead', 'Not like that']);
      expect((await feedbackOn(forge, pull, taken)).feedback).toHaveLength(1);
    });

    test('a login that has run out is named, with its remedy', async () => {
      const { server, reach } = await connected(program);
      server.token = 'another';
      const found = reach().then((forge) => forge.find('wilk/plan'));
      await expect(found).rejects.toThrow(UsageError);
      await expect(found).rejects.toThrow(`${program} auth login --hostname forge.test`);
    });
  });

describe.skipIf(lacks('gh'))('GitHub', () => {
  test('having no login is named', async () => {
    const { reach } = await connected('gh', { GH_ENTERPRISE_TOKEN: undefined });
    await expect((await reach()).find('wilk/plan')).rejects.toThrow('gh is not logged in to forge.test');
  });

  test("a token is not sent to a host that isn't known as its own", async () => {
    const { server, reach, git } = await connected('gh');
    git('remote', 'set-url', 'origin', 'git@other.test:o/r.git');
    await expect(reach()).rejects.toThrow('Neither gh nor glab is logged in to other.test');
    expect(server.requests).toEqual([]);
  });

  test('where drafts are refused, the request is a plain one', async () => {
    const { server, reach } = await connected('gh');
    server.hasDrafts = false;
    expect(await (await reach()).open(REQUEST)).toMatchObject({ isDraft: false });
    expect(server.pulls).toHaveLength(1);
  });

  test('a review that asks for changes counts until its author approves', async () => {
    const { server, reach } = await connected('gh');
    const forge = await reach();
    const pull = await forge.open(REQUEST);
    const review = (state: string) => server.reviews.push({ user: { login: 'lead' }, state, body: state });
    review('CHANGES_REQUESTED');
    review('COMMENTED');
    expect((await feedbackOn(forge, pull, new Set())).feedback).toMatchObject([{ words: /lead: CHANGES_REQUESTED/ }]);
    review('APPROVED');
    expect((await feedbackOn(forge, pull, new Set())).feedback).toEqual([]);
  });
});
