// `wilk --acp`. To an editor this is an agent; to each session's engine it is one more viewer.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import { LocalLink, type LocalSession } from '../client/local-link.ts';
import type { Settings } from '../config/settings.ts';
import { findSession, listSessions } from '../journal/catalogue.ts';
import { newSessionId } from '../journal/folders.ts';
import type { Invocation } from '../protocol/intents.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import type { SessionSummary } from '../session/summary.ts';
import { messageOf } from '../text/errors.ts';
import { EditorSession } from './session.ts';

const INTERNAL_ERROR = -32603;

type Stored = Pick<SessionSummary, 'id' | 'cwd' | 'agent'>;

export interface EditorOptions {
  sessionFor(stored: Stored): LocalSession;
  /** What the user should know of the settings there. */
  noticesFor(cwd: string): string[];
}

const OFFERS: acp.InitializeResponse = {
  protocolVersion: acp.PROTOCOL_VERSION,
  agentInfo: { name: 'wilk', title: 'Wilk', version: WILK_VERSION },
  authMethods: [],
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { list: {}, resume: {}, close: {} },
  },
};

function asSettings(servers: acp.McpServer[]): Settings['mcp_servers'] {
  const record = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    servers.map((server) => [
      server.name,
      'url' in server
        ? { type: server.type, url: server.url, headers: record(server.headers) }
        : { command: server.command, args: server.args, env: record(server.env) },
    ]),
  );
}

function requireFolder(cwd: string): string {
  if (isAbsolute(cwd) && existsSync(cwd) && statSync(cwd).isDirectory()) return realpathSync(cwd);
  throw acp.RequestError.invalidParams(undefined, `"${cwd}" is not the absolute path of a folder.`);
}

/** The SDK would turn any other error into "Internal error", which is all that most editors show. */
function explained<Context, Result>(handle: (context: Context) => Promise<Result>): typeof handle {
  return (context) =>
    handle(context).catch((error: unknown) => {
      throw error instanceof acp.RequestError ? error : new acp.RequestError(INTERNAL_ERROR, messageOf(error));
    });
}

/** Serves until the editor goes or `close` is called. Sessions that nobody else watches are then stopped. */
export function serveEditor(stream: acp.Stream, options: EditorOptions): { ended: Promise<void>; close: () => void } {
  const sessions = new Map<string, EditorSession>();
  const sessionOf = (id: string): EditorSession => {
    const session = sessions.get(id);
    if (!session) throw acp.RequestError.resourceNotFound(id);
    return session;
  };
  const open = async ({ id, cwd, agent }: Stored, servers: acp.McpServer[] = [], replays = false): Promise<void> => {
    const local = options.sessionFor({ id, cwd, agent });
    const invocation = (): Invocation => {
      const { settings, ...rest } = local.invocation();
      return { ...rest, settings: { ...settings, mcp_servers: { ...asSettings(servers), ...settings.mcp_servers } } };
    };
    const link = new LocalLink({ ...local, invocation });
    const session = new EditorSession({ id, cwd, link, client: connection.client, notices: options.noticesFor(cwd) });
    sessions.get(id)?.leave();
    sessions.set(id, session);
    await session.open(replays);
  };
  const stored = ({ sessionId, cwd }: acp.ResumeSessionRequest): ReturnType<typeof findSession> => {
    try {
      const found = findSession(sessionId, cwd);
      if (found.id === sessionId) return found;
    } catch {
      // Refused below, in the protocol's own words.
    }
    throw acp.RequestError.resourceNotFound(sessionId);
  };

  const connection: acp.AgentConnection = acp
    .agent({ name: 'wilk' })
    .onRequest('initialize', () => OFFERS)
    .onRequest(
      'session/new',
      explained(async ({ params }) => {
        const id = newSessionId();
        await open({ id, cwd: requireFolder(params.cwd) }, params.mcpServers);
        return { sessionId: id };
      }),
    )
    .onRequest(
      'session/load',
      explained(async ({ params }) => open(stored(params), params.mcpServers, true).then(() => ({}))),
    )
    .onRequest(
      'session/resume',
      explained(async ({ params }) => open(stored(params), params.mcpServers).then(() => ({}))),
    )
    .onRequest(
      'session/list',
      explained(async ({ params }) => {
        const folder = params.cwd && requireFolder(params.cwd);
        const listed = (await listSessions()).filter(({ cwd }) => !folder || cwd === folder);
        const iso = (time: number): string => new Date(time).toISOString();
        return {
          sessions: listed.map(({ id, cwd, title, updatedAt }) => ({
            sessionId: id,
            cwd,
            title,
            updatedAt: iso(updatedAt),
          })),
        };
      }),
    )
    .onRequest(
      'session/prompt',
      explained(async ({ params }) => ({ stopReason: await sessionOf(params.sessionId).prompt(params.prompt) })),
    )
    .onRequest('session/close', async ({ params: { sessionId } }) => {
      await sessionOf(sessionId).close();
      sessions.delete(sessionId);
    })
    .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(stream);

  const ended = connection.closed.then(async () => {
    await Promise.all([...sessions.values()].map((session) => session.close()));
  });
  return { ended, close: () => connection.close() };
}
