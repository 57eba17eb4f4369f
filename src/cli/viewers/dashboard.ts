import type { Link } from '../../client/link.ts';
import type { LocalSession } from '../../client/local-link.ts';
import type { LoadedSettings } from '../../config/load.ts';
import type { Intent } from '../../protocol/intents.ts';

/** SEAM */
export async function showLocalDashboard(
  _session: LocalSession,
  _loaded: LoadedSettings,
  _intent?: Intent,
): Promise<void> {}

/** SEAM: `comeBack` is the command that reopens it. */
export async function showRemoteDashboard(_link: Link, _loaded: LoadedSettings, _comeBack: string): Promise<void> {}
