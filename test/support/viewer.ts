import { dirname } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { Link, Update } from '../../src/client/link.ts';
import { LocalLink } from '../../src/client/local-link.ts';
import { LoggedView } from '../../src/client/view.ts';
import { DEFAULTS } from '../../src/config/settings.ts';
import { WILK } from './project.ts';
import { until } from './until.ts';

/** Has code in the test's own process find a project's sessions, and start the built engine for them. */
export function shareSessions({ sessionsFolder }) {
  const program = process.argv[1];
  process.argv[1] = WILK[1];
  vi.stubEnv('XDG_STATE_HOME', dirname(dirname(sessionsFolder)));
  onTestFinished(() => {
    process.argv[1] = program;
    vi.unstubAllEnvs();
  });
}

/** Opens a link, and keeps all that it delivers. */
export async function watchThrough(link: Link) {
  const view = new LoggedView();
  const updates: Update[] = [];
  onTestFinished(() => link.close());
  await link.open((update) => {
    updates.push(update);
    view.take(update);
  });
  return {
    link,
    view,
    updates,
    state: view.state,
    events: () => updates.flatMap((update) => (update.kind === 'event' ? [update.event] : [])),
    notices: () => updates.flatMap((update) => (update.kind === 'notice' ? [update.text] : [])),
    question: () => until(() => view.state.question, 'no question came'),
    idle: () => until(() => !view.state.isWorking, 'the turn never ended'),
  };
}

/** A viewer of one of a project's sessions, with no screen. */
export function viewerOf(wilk, { id = 'aaaaaaaaaa', settings = {}, takesOver = false } = {}) {
  shareSessions(wilk);
  const all = { ...DEFAULTS, model: 'test-model', base_url: wilk.model.url, ...settings };
  const invocation = () => ({ settings: all, env: wilk.env });
  return watchThrough(new LocalLink({ id, cwd: wilk.cwd, takesOver, invocation }));
}

/** Waits until the newest session has a status, and gives its entry in the list. */
export function sessionThatIs(wilk, status: string) {
  const newest = async () => (await wilk.sessions()).slice(0, 1).find((session) => session.status === status);
  return until(newest, `no session became ${status}`);
}
