import type { Live } from '../protocol/live.ts';
import type { Secrets } from './secrets.ts';

type Masker = (piece: string) => string;

/** Live updates on their way out: masked, and merged until they are taken. */
export class LiveUpdates {
  private readonly unsent = new Map<string, Live>();
  private readonly maskers = new Map<string, { text: Masker; reasoning: Masker }>();

  constructor(private readonly secrets: Secrets) {}

  /** Gives the update as viewers may see it. */
  add(raw: Live): Live {
    const update = this.masked(raw);
    const key = `${update.type} ${'agent' in update ? update.agent : 'node' in update ? update.node : ''}`;
    const earlier = this.unsent.get(key);
    if (update.type === 'request') this.unsent.delete(`delta ${update.agent}`);
    if (update.type === 'delta' && earlier?.type === 'delta') {
      const [text, reasoning] = [earlier.text + update.text, earlier.reasoning + update.reasoning];
      this.unsent.set(key, { ...update, text, reasoning });
    } else this.unsent.set(key, update);
    return update;
  }

  take(): Live[] {
    const updates = [...this.unsent.values()];
    this.unsent.clear();
    return updates;
  }

  /** A key may arrive in pieces, none of which is the key. */
  private masked(update: Live): Live {
    const { secrets, maskers } = this;
    if (update.type === 'request') maskers.delete(update.agent);
    if (update.type === 'output') return { ...update, text: secrets.maskUnfinished(update.text) };
    if (update.type !== 'delta') return update;
    const mask = maskers.get(update.agent) ?? { text: secrets.streamMasker(), reasoning: secrets.streamMasker() };
    maskers.set(update.agent, mask);
    return { ...update, text: mask.text(update.text), reasoning: mask.reasoning(update.reasoning) };
  }
}
