import { keyVariableOf, settingsChosenBy } from '../config/profiles.ts';
import { OWN_AGENT, otherAgent, type Settings } from '../config/settings.ts';
import type { Mode } from './events.ts';
import type { Intent, Invocation } from './intents.ts';

export function modeOf({ settings, env, unattended, maxCost, maxTime, maxSteps, flags }: Invocation): Mode {
  return {
    model: settings.model,
    agent: otherAgent(settings.with),
    connected: Boolean(settings.base_url ?? env[keyVariableOf({ settings, env })]),
    autoExecute: settings['commands.auto_execute'],
    confirm: settings['commands.confirm'],
    sandbox: settings['commands.sandbox'],
    unattended,
    maxCost,
    maxTime,
    maxSteps,
    flags,
  };
}

export function describeMode({ autoExecute, confirm, sandbox }: Mode): string[] {
  return [autoExecute ? 'auto-execute' : 'no auto-execute', sandbox ? 'sandbox' : confirm ? 'confirm' : 'no confirm'];
}

/** The settings that an intent changes, for as long as its viewer is open. */
export function settingsSwitchedBy(intent: Intent, settings: Settings): Partial<Settings> {
  if (intent.type === 'use_model')
    return { ...(intent.server ? { model: intent.model } : settingsChosenBy(settings, intent.model)), with: OWN_AGENT };
  if (intent.type === 'use_agent') return { with: intent.name };
  if (intent.type !== 'switch') return {};
  const { autoExecute, confirm } = intent;
  return {
    ...(autoExecute === undefined ? {} : { 'commands.auto_execute': autoExecute }),
    ...(confirm === undefined ? {} : { 'commands.confirm': confirm, 'files.confirm': confirm }),
  };
}

/** In order, since what a profile changes depends on the settings so far. */
export function withSwitches(settings: Settings, switches: readonly Intent[] = []): Settings {
  return switches.reduce((now, intent) => ({ ...now, ...settingsSwitchedBy(intent, now) }), settings);
}
