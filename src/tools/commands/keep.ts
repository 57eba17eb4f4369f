import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../runtime/context.ts';
import { environmentFor } from '../../exec/environment.ts';
import { startKept, type KeptShell } from '../../exec/kept.ts';
import { ProcessTree } from '../../exec/process-tree.ts';
import type { Launcher } from './execute.ts';

/** What lets a job outlive the session, and a later engine find it again. */
export class KeptJob implements Launcher {
  readonly environment = environmentFor;
  readonly outlivesSession = true;
  readonly logFile: string;
  /** Set once the engine has let go of it. */
  isLeft = false;
  private shell?: KeptShell;

  constructor(session: Session, jobId: string) {
    this.logFile = join(session.folder, 'kept', `${jobId}.log`);
  }

  readonly start: Launcher['start'] = (approval, options) => (this.shell = startKept(approval, options, this.logFile));

  /** Its processes, if it was kept and any still run. */
  get survivors(): ProcessTree | undefined {
    const tree = existsSync(this.logFile) ? ProcessTree.findKept(this.logFile) : undefined;
    return tree?.isAlive ? tree : undefined;
  }

  get whereabouts(): string {
    return `It outlives the session, and writes to ${this.logFile}. To end it: kill -- -${this.shell?.pid}`;
  }

  leave(): void {
    this.isLeft = true;
    this.shell?.leave();
  }
}
