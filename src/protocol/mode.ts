import type { Mode } from './events.ts';
import type { Invocation } from './intents.ts';

export function modeOf({ settings, env }: Pick<Invocation, 'settings' | 'env'>): Mode {
  return {
    model: settings.model,
    connected: Boolean(settings.base_url ?? env[settings.api_key_env]),
    autoExecute: settings['commands.auto_execute'],
    confirm: settings['commands.confirm'],
    sandbox: settings['commands.sandbox'],
  };
}

export function describeMode({ autoExecute, confirm, sandbox }: Mode): string[] {
  return [autoExecute ? 'auto-execute' : 'no auto-execute', sandbox ? 'sandbox' : confirm ? 'confirm' : 'no confirm'];
}
