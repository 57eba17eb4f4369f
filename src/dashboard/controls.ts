import type { AgentAtHand } from '../config/acp-agents.ts';
import type { Screen } from '../../widgets/render-loop.ts';
import type { Mode } from '../protocol/events.ts';
import type { Intent, IntentResult } from '../protocol/intents.ts';
import type { NextSession } from '../session/slash.ts';
import type { Composer } from './input/composer.ts';
import type { QuestionPrompts } from './input/questions.ts';
import type { SessionScreen } from './session-screen.ts';

/** What the dashboard's keys and commands act on. */
export interface Controls {
  screen: SessionScreen;
  composer: Composer;
  questions: QuestionPrompts;
  /** While it is open, it has the screen and the keys. */
  terminal?: Pick<Screen, 'key' | 'scene'>;
  readonly mode: Mode;
  /** Whether the session's files are on this machine. */
  isLocal: boolean;
  /** Its folder, which is known before it has any event. */
  readonly cwd: string;
  /** Gives a line that says where the session was written. */
  exportTo?(file: string): Promise<string>;
  /** The other agents that could work in place of a model. */
  agentsAtHand(): Promise<AgentAtHand[]>;
  /** Undefined if the engine refused, in which case the user has been told why. */
  request(intent: Intent): Promise<IntentResult | undefined>;
  showHelp(): void;
  /** Closes the dashboard, and leaves the session as it is. With `next`, that session is shown in its place. */
  leave(next?: NextSession): void;
}
