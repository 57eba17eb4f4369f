import { resolve } from 'node:path';
import type { LocalSession } from '../client/local-link.ts';
import { loadSettings, type LoadedSettings } from '../config/load.ts';
import { withProfile } from '../config/profiles.ts';
import { OWN_AGENT, otherAgent, type Settings } from '../config/settings.ts';
import { validValue } from '../config/validate.ts';
import type { Invocation } from '../protocol/intents.ts';
import type { SessionSummary } from '../session/summary.ts';
import { UsageError } from '../text/errors.ts';
import type { SessionFlags } from './flags.ts';

export function settingsFor(
  cwd: string,
  {
    model,
    baseUrl,
    profile,
    with: agent,
    autoExecute,
    confirm,
    sandbox,
    allowHost,
    unattended,
    review,
  }: SessionFlags = {},
): LoadedSettings {
  const values: Partial<Settings> = {};
  if (model !== undefined) values.model = validValue('model', model, '--model') as string;
  if (baseUrl !== undefined) values.base_url = validValue('base_url', baseUrl, '--base-url') as string;
  if (agent !== undefined) values.with = validValue('with', agent, '--with') as string;
  if ((model ?? baseUrl ?? profile) !== undefined && otherAgent((values.with ??= OWN_AGENT)))
    throw new UsageError(
      `--model, --base-url and --profile are for Wilk's own agent. Set ${agent}'s model in ${agent}.`,
    );
  if (autoExecute !== undefined) values['commands.auto_execute'] = autoExecute;
  if (confirm === false) Object.assign(values, { 'commands.confirm': false, 'files.confirm': false });
  if (sandbox || (unattended && confirm !== false)) values['commands.sandbox'] = true;
  if (allowHost) values['commands.hosts'] = allowHost;
  if (review !== undefined && review !== true)
    values.review = validValue('review', review, '--review') as string | false;
  const loaded = loadSettings(cwd, values);
  // With no name, the flag keeps the reviewer that the settings name.
  if (review === true) values.review = loaded.settings.review || true;
  // A profile beats the files and the environment, but not a flag.
  const settings = withProfile({ ...loaded.settings, profile: profile ?? loaded.settings.profile });
  return { ...loaded, settings: { ...settings, ...values } };
}

function choicesOf({
  with: agent,
  profile,
  model,
  baseUrl,
  allowHost = [],
  review,
}: SessionFlags): string[] | undefined {
  // An address can hold a password or a key, and a report is passed around.
  const address = baseUrl && new URL(baseUrl).origin + new URL(baseUrl).pathname;
  const given = [
    ...Object.entries({ '--with': agent, '--profile': profile, '--model': model, '--base-url': address }),
    ...allowHost.map((host) => ['--allow-host', host]),
  ].flatMap(([flag = '', value]) => (value === undefined ? [] : [flag, value]));
  if (review !== undefined)
    given.push(...(typeof review === 'string' ? ['--review', review] : [review ? '--review' : '--no-review']));
  return given.length ? given : undefined;
}

export function invocationFor(cwd: string, flags: SessionFlags = {}): Invocation {
  return {
    settings: settingsFor(cwd, flags).settings,
    env: { ...process.env } as Record<string, string>,
    viewer: process.pid,
    maxSteps: flags.maxSteps,
    maxCost: flags.maxCost,
    maxTime: flags.maxTime,
    unattended: flags.unattended,
    flags: choicesOf(flags),
    branch: flags.branch,
    memory: flags.memory && resolve(flags.memory),
  };
}

type StoredSession = Pick<SessionSummary, 'id' | 'cwd' | 'agent'>;

/** For attaching to a session with no flags: a running engine keeps its own settings. */
export function attachedTo({ id, cwd, agent }: StoredSession): LocalSession {
  return { id, cwd, takesOver: false, invocation: () => invocationFor(cwd, { with: agent }) };
}

/**
 * For starting or resuming one: these flags replace a running engine's settings. It stays with its `agent`, unless they
 * choose another or a model.
 */
export function startedWith({ id, cwd, agent }: StoredSession, flags: SessionFlags): LocalSession {
  const kept = (flags.model ?? flags.baseUrl ?? flags.profile) === undefined ? agent : undefined;
  return { id, cwd, takesOver: true, invocation: () => invocationFor(cwd, { ...flags, with: flags.with ?? kept }) };
}
