import type { Invocation } from '../protocol/intents.ts';

// Shorter "keys", such as Ollama's `ollama`, are placeholders, and masking them would garble ordinary text.
const SHORTEST_KEY = 12;
const MASK = '[key hidden]';

/** Keeps keys out of everything that is stored or shown. */
export class Secrets {
  private readonly inJson = new Set<string>();

  learn({ settings, env }: Invocation): void {
    const names = [settings.api_key_env, settings['web.api_key_env'] ?? ''];
    const alsoKeys = Object.keys(env).filter((name) => name.endsWith('_API_KEY'));
    for (const key of [...names, ...alsoKeys].map((name) => env[name]?.trim() ?? '')) {
      if (key.length >= SHORTEST_KEY) this.inJson.add(JSON.stringify(key).slice(1, -1));
    }
  }

  mask(json: string): string {
    return [...this.inJson].reduce((text, key) => text.replaceAll(key, MASK), json);
  }
}
