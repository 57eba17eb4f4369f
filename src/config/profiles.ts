import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import { DEFAULTS, type Settings } from './settings.ts';

export type Profile = Settings['profiles'][string];
export type ModelSettings = Pick<Settings, keyof Profile>;

export const OPENAI_ADDRESS = 'https://api.openai.com/v1';
export const ANTHROPIC_ADDRESS = 'https://api.anthropic.com/v1';
/** For a server that was chosen without a key. Left at its default, the setting would send it OpenAI's. */
export const OWN_KEY_VARIABLE = 'WILK_API_KEY';

function usualKeyVariable(address: string): string {
  const { host } = new URL(address);
  if (host === new URL(OPENAI_ADDRESS).host) return 'OPENAI_API_KEY';
  return host === new URL(ANTHROPIC_ADDRESS).host ? 'ANTHROPIC_API_KEY' : OWN_KEY_VARIABLE;
}

/** The default names OpenAI's key, which is of no use at Anthropic's own address. */
export function keyVariableOf({ settings, env }: { settings: Settings; env: Record<string, string> }): string {
  const { api, base_url: address, api_key_env: name } = settings;
  if (name !== DEFAULTS.api_key_env) return name;
  const isAnthropic = address
    ? env.ANTHROPIC_API_KEY && new URL(address).host === new URL(ANTHROPIC_ADDRESS).host
    : api === 'anthropic';
  return isAnthropic ? 'ANTHROPIC_API_KEY' : name;
}

/** Every key is there, so that the result replaces all of an earlier choice. */
function completed(profile: Profile): ModelSettings {
  const { base_url, api = 'auto', model, context_window, reasoning_effort, price } = profile;
  const api_key_env = profile.api_key_env ?? usualKeyVariable(base_url ?? OPENAI_ADDRESS);
  return { base_url, api, api_key_env, model, context_window, reasoning_effort, price };
}

/** A profile with a server of its own takes nothing from the other settings, least of all their key. */
function filledIn(profile: Profile, base: ModelSettings): ModelSettings {
  if (profile.base_url) return completed(profile);
  const ofOtherModel = profile.model === undefined ? {} : { context_window: undefined, price: undefined };
  return completed({ ...base, ...ofOtherModel, ...profile });
}

/** What choosing `name` changes: all that its profile says, or else only the model. */
export function settingsChosenBy({ profiles }: Settings, name: string): Partial<Settings> {
  const profile = Object.hasOwn(profiles, name) ? profiles[name] : undefined;
  return profile ? { ...completed(profile), profile: name } : { model: name };
}

/** Fills in each profile, adds `default` for the settings without one, and applies the one that is chosen. */
export function withProfile(settings: Settings): Settings {
  const { profiles: written, profile } = settings;
  if (!Object.keys(written).length && profile === undefined) return settings;
  const profiles = Object.fromEntries(
    Object.entries({ default: {}, ...written }).map(([name, each]) => [name, filledIn(each, settings)]),
  );
  if (profile !== undefined && !Object.hasOwn(profiles, profile)) {
    const names = Object.keys(written);
    const hint = didYouMean(profile, names) || ` "profiles" in settings has ${names.join(', ') || 'none'}.`;
    throw new UsageError(`There is no profile "${oneLine(profile, 80)}".${hint}`);
  }
  const filled = { ...settings, profiles };
  return profile === undefined ? filled : { ...filled, ...settingsChosenBy(filled, profile) };
}
