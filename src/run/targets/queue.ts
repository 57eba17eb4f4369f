// The candidates that wait to land on a branch. Each is proved on top of those ahead, on the guess that they will land.
import type { Tree } from '../../git/objects.ts';
import type { Step } from '../../plan/model.ts';
import type { Work } from '../../proof/history.ts';

export interface Place {
  step: Step;
  head: Tree;
  /** Absent if it changes no file. */
  work?: Work;
  /** Aborted once a candidate ahead has left, which makes this one's files moot. */
  readonly overturned: AbortSignal;
  /** Whether all that were ahead have landed. */
  readonly turn: Promise<boolean>;
}

interface Held {
  place: Place;
  controller: AbortController;
  landed: Promise<boolean>;
  settle(hasLanded: boolean): void;
}

export class LandingQueue {
  private readonly held: Held[] = [];

  get places(): Place[] {
    return this.held.map(({ place }) => place);
  }

  join(candidate: Pick<Place, 'step' | 'head' | 'work'>): Place {
    const controller = new AbortController();
    const place = { ...candidate, overturned: controller.signal, turn: this.emptied() };
    let settle: Held['settle'] = () => {};
    const landed = new Promise<boolean>((resolve) => (settle = resolve));
    this.held.push({ place, controller, landed, settle });
    return place;
  }

  /** Resolves once the last that is now in it has gone, and says whether that landed. */
  emptied(): Promise<boolean> {
    return this.held.at(-1)?.landed ?? Promise.resolve(true);
  }

  /** For the first, once it has landed. */
  advance(): void {
    this.held.shift()?.settle(true);
  }

  /** Takes a candidate out, and with it all that were built on it. */
  leave(place: Place): void {
    const at = this.held.findIndex((each) => each.place === place);
    for (const each of at < 0 ? [] : this.held.splice(at)) {
      if (each.place !== place) each.controller.abort();
      each.settle(false);
    }
  }
}
