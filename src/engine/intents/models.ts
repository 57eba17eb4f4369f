import { userSettingsFile } from '../../config/paths.ts';
import type { Settings } from '../../config/settings.ts';
import { validValue } from '../../config/validate.ts';
import { modelNames } from '../../llm/listing.ts';
import { serverOf } from '../../llm/server.ts';
import type { IntentOf } from '../../protocol/intents.ts';
import type { Handlers } from './handlers.ts';

/** For a server that was chosen without a key. Left at its default, the setting would send it OpenAI's. */
const OWN_KEY_VARIABLE = 'WILK_API_KEY';

function settingsFor(server: IntentOf<'list_models'>['server']): Partial<Settings> {
  if (!server) return {};
  return {
    base_url: validValue('base_url', server.baseUrl.trim()) as string,
    api_key_env: validValue('api_key_env', server.apiKeyEnv?.trim() || OWN_KEY_VARIABLE) as string,
  };
}

export const modelHandlers: Handlers<'list_models' | 'use_model'> = {
  async list_models({ invocation: { settings, env } }, { server }) {
    return { items: await modelNames(serverOf({ settings: { ...settings, ...settingsFor(server) }, env })) };
  },

  async use_model(engine, { model, server }) {
    const chosen = { model: validValue('model', model) as string, ...settingsFor(server) };
    if (server) {
      const { writeSetting } = await import('../../config/write.ts');
      // The address goes last, so that a save that is cut short never pairs it with another server's key.
      for (const key of ['api_key_env', 'model', 'base_url'] as const)
        writeSetting(userSettingsFile(), key, chosen[key]);
    }
    engine.changeSettings(chosen);
    return server && { text: `Saved in ${userSettingsFile()}.` };
  },
};
