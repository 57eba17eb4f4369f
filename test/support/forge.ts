// GitHub and GitLab, as far as Wilk uses them, on this machine and for the real `gh` and `glab`.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { gitIn } from './git.ts';
import { listen } from './http.ts';
import { folderWith } from './scratch.ts';

const HOST = 'forge.test';
const TOKEN = 'made-up-token-0123456789';

export interface TestThread {
  path?: string;
  line?: number;
  commit?: string;
  isResolved?: boolean;
  comments: [author: string, text: string][];
}

/** What a test may set, and read back. */
class ForgeState {
  pulls: { title: string; body: string; draft: boolean; branch: string; base: string; state: string }[] = [];
  threads: TestThread[] = [];
  reviews: { user: { login: string }; state: string; body: string }[] = [];
  runs: { id: number; name: string; failed: boolean; log: string }[] = [];
  access: Record<string, 'write' | 'read'> = { lead: 'write', guest: 'read' };
  hasDrafts = true;
  token = TOKEN;
  requests: string[] = [];
  head = (_branch: string) => '';
}

const AUTHORS = ['lead', 'guest', 'stranger'];

function pageOf(items: unknown[], query: URLSearchParams) {
  const [page, size] = [Number(query.get('page') ?? 1), Math.min(100, Number(query.get('per_page') ?? 30))];
  return items.slice((page - 1) * size, page * size);
}

type Routes = [RegExp, (request: { found: string[]; query: URLSearchParams; body }) => unknown][];
const refuse = (status: number, body: object) => Object.assign(new Error(), { status, body });
const missing = () => refuse(404, { message: 'Not Found' });

function github(forge: ForgeState): Routes {
  const shown = (pull) => ({
    number: forge.pulls.indexOf(pull) + 1,
    html_url: `https://${HOST}/o/r/pull/${forge.pulls.indexOf(pull) + 1}`,
    body: pull.body,
    draft: pull.draft,
    state: pull.state === 'open' ? 'open' : 'closed',
    merged_at: pull.state === 'merged' ? '2026-01-01T00:00:00Z' : null,
    head: { sha: forge.head(pull.branch) },
  });
  const checked = ({ body }) => {
    if (body.length <= 65_536) return body;
    throw refuse(422, { message: 'Validation Failed', errors: [{ message: 'body is too long' }] });
  };
  const thread = ({ path = 'plan.md', line = null, commit, isResolved = false, comments }, index: number) => ({
    isResolved,
    path,
    originalLine: line,
    diffSide: 'RIGHT',
    comments: {
      nodes: comments.map(([login, body], number) => ({
        id: `C${index}-${number}`,
        body,
        state: 'SUBMITTED',
        author: { __typename: 'User', login },
        originalCommit: commit ? { oid: commit } : null,
      })),
    },
  });
  return [
    [
      /^GET .*\/pulls$/,
      ({ query }) =>
        forge.pulls
          .filter(({ branch }) => query.get('head') === `o:${branch}`)
          .map(shown)
          .reverse(),
    ],
    [
      /^POST .*\/pulls$/,
      ({ body }) => {
        if (body.draft && !forge.hasDrafts)
          throw refuse(422, {
            message: 'Validation Failed',
            errors: [{ code: 'custom', message: 'Draft pull requests are not supported in this repository.' }],
          });
        forge.pulls.push({ ...body, body: checked(body), branch: body.head.split(':')[1], state: 'open' });
        return shown(forge.pulls.at(-1));
      },
    ],
    [
      /^PATCH .*\/pulls\/(\d+)$/,
      ({ found, body }) => Object.assign(forge.pulls[+found[1] - 1], { body: checked(body) }),
    ],
    [
      /^POST .*\/graphql$/,
      ({ body }) => {
        const start = Number(body.variables.after ?? 0);
        const pageInfo = { hasNextPage: start + 100 < forge.threads.length, endCursor: `${start + 100}` };
        const nodes = forge.threads.map(thread).slice(start, start + 100);
        return { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes } } } } };
      },
    ],
    [
      /\/reviews$/,
      ({ query }) =>
        pageOf(
          forge.reviews.map((review, id) => ({ id, ...review })),
          query,
        ),
    ],
    [
      /\/collaborators\/(\w+)\/permission$/,
      ({ found }) => (forge.access[found[1]] ? { permission: forge.access[found[1]] } : missing()),
    ],
    [
      /\/check-runs$/,
      ({ query }) => {
        const about = { app: { slug: 'github-actions' }, output: { title: null, summary: null } };
        const runs = forge.runs.map(({ id, name, failed }) => ({
          id,
          name,
          conclusion: failed ? 'failure' : 'success',
          ...about,
        }));
        return { check_runs: pageOf(runs, query) };
      },
    ],
    [/\/status$/, () => ({ statuses: [] })],
    [/\/annotations$/, () => []],
    [
      /\/jobs\/(\d+)\/logs$/,
      ({ found }) =>
        `${forge.runs.find(({ id }) => id === +found[1])!.log}\n##[error]Exit code 1.\nCleaning up`.replace(
          /^/gm,
          '2026-01-01T00:00:00.0000000Z ',
        ),
    ],
  ];
}

function gitlab(forge: ForgeState): Routes {
  const shown = (pull) => ({
    iid: forge.pulls.indexOf(pull) + 1,
    web_url: `https://${HOST}/o/r/-/merge_requests/${forge.pulls.indexOf(pull) + 1}`,
    description: pull.body,
    draft: pull.draft,
    state: pull.state === 'open' ? 'opened' : pull.state,
    sha: forge.head(pull.branch),
    source_project_id: 7,
    head_pipeline: { id: 3, project_id: 7 },
  });
  const discussion = ({ path, line, commit, isResolved = false, comments }, index: number) => ({
    notes: comments.map(([username, body], number) => ({
      id: index * 100 + number,
      body,
      system: false,
      resolvable: true,
      resolved: isResolved,
      author: { id: AUTHORS.indexOf(username), username },
      position: commit && { head_sha: commit, new_path: path, new_line: line ?? null },
    })),
  });
  return [
    [/^GET .*\/projects\/o%2Fr$/, () => ({ id: 7 })],
    [
      /^GET .*\/merge_requests$/,
      ({ query }) =>
        forge.pulls
          .filter(({ branch }) => branch === query.get('source_branch'))
          .map(shown)
          .reverse(),
    ],
    [
      /^POST .*\/projects\/o%2Fr\/merge_requests$/,
      ({ body: { title, description: body, source_branch: branch, target_branch: base } }) => {
        const draft = title.startsWith('Draft: ');
        forge.pulls.push({ title: title.replace('Draft: ', ''), body, branch, base, draft, state: 'open' });
        return shown(forge.pulls.at(-1));
      },
    ],
    [/^GET .*\/merge_requests\/(\d+)$/, ({ found }) => shown(forge.pulls[+found[1] - 1])],
    [/^PUT .*\/(\d+)$/, ({ found, body }) => Object.assign(forge.pulls[+found[1] - 1], { body: body.description })],
    [/\/discussions$/, ({ query }) => pageOf(forge.threads.map(discussion), query)],
    [
      /\/members\/all\/(\d+)$/,
      ({ found }) => {
        const access = forge.access[AUTHORS[found[1]]];
        return access ? { access_level: access === 'write' ? 30 : 20 } : missing();
      },
    ],
    [
      /\/pipelines\/3\/jobs$/,
      ({ query }) =>
        pageOf(
          forge.runs
            .filter(({ failed }) => failed || query.get('scope') !== 'failed')
            .map(({ id, name }) => ({ id, name, allow_failure: false })),
          query,
        ),
    ],
    [/\/jobs\/(\d+)\/trace$/, ({ found }) => forge.runs.find(({ id }) => id === +found[1])!.log],
  ];
}

function serve(forge: ForgeState, routes: Routes) {
  return createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://host');
    const [line, body] = [`${request.method} ${pathname}`, JSON.parse((await text(request)) || '{}')];
    forge.requests.push(line);
    let answer;
    try {
      const { authorization = '', 'private-token': token = authorization.split(' ')[1] } = request.headers;
      if (token !== forge.token) throw refuse(401, { message: 'Bad credentials' });
      const [pattern, route] = routes.find(([each]) => each.test(line)) ?? [/$/, missing];
      answer = route({ found: pattern.exec(line)!, query, body });
    } catch (error) {
      answer = error;
    }
    const isText = typeof answer === 'string';
    response.writeHead(answer instanceof Error ? (answer.status ?? 500) : 200, {
      'content-type': isText ? 'text/plain' : 'application/json',
    });
    response.end(isText ? answer : JSON.stringify(answer instanceof Error ? answer.body : answer));
  });
}

/** Gives the repository in `cwd` an `origin` on a forge. Add the result's `env` to the program's. */
export async function startForge(program: string, cwd: string, home: string) {
  const forge = new ForgeState();
  const { write, path } = folderWith(home, {});
  let env: Record<string, string>;
  if (program === 'gh') {
    const server = serve(forge, github(forge)).listen(path('forge.sock'));
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, 'listening');
    write('.config/gh/config.yml', `http_unix_socket: ${path('forge.sock')}\n`);
    env = { GH_HOST: HOST, GH_ENTERPRISE_TOKEN: TOKEN, GH_TELEMETRY: 'false' };
  } else {
    const port = await listen(serve(forge, [[/^GET .*\/v4\/user$/, () => ({ username: 'lead' })], ...gitlab(forge)]));
    const host = { api_host: `127.0.0.1:${port}`, api_protocol: 'http', token: TOKEN };
    write(
      '.config/glab-cli/config.yml',
      `hosts:\n  ${HOST}:\n${Object.entries(host)
        .map((pair) => `    ${pair.join(': ')}\n`)
        .join('')}`,
    );
    chmodSync(path('.config/glab-cli/config.yml'), 0o600);
    env = { GLAB_SEND_TELEMETRY: 'false' };
  }

  // The remote is a folder, behind a stand-in for ssh.
  const git = gitIn(cwd);
  git('clone', '-q', '--bare', '.', path('o/r.git'));
  write('ssh', `for last; do :; done; cd ${home} && exec sh -c "$last"\n`);
  git('config', 'core.sshCommand', `sh ${path('ssh')}`);
  git('config', 'ssh.variant', 'simple');
  git('remote', 'add', 'origin', `git@${HOST}:o/r.git`);
  git('push', '-q', '-u', 'origin', 'main');
  const remote = gitIn(path('o/r.git'));
  forge.head = (branch) => remote('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  return Object.assign(forge, { env, remote, hooks: join(home, 'o/r.git/hooks') });
}
