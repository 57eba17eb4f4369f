// What each known agent needs in the sandbox. Paths are written as for a shell.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { AcpAgent, KnownAgent } from './acp-agents.ts';
import type { Settings } from './settings.ts';

/** One of the user's folders, in whose place the agent finds a private one. Names are those of its entries. */
export interface StateFolder {
  path: string;
  /** Shown read-only. The rest stays hidden, since it holds what the user did in other projects. */
  settings?: RegExp;
  /** Settings that the agent rewrites as it starts, so it gets copies. */
  copied?: string[];
  login?: string;
}

export interface Provider {
  /** As the agent's login and settings name it. */
  id: string;
  keys: string[];
  hosts: string[];
}

export interface Needs {
  state: StateFolder[];
  /** A file in the home folder that the agent rewrites, so each launch gets a copy. */
  homeFile?: string;
  /** Its keys, and the addresses of its servers. */
  variables: string[];
  hosts: string[];
  /** Each counts once the user has its key or its login, or names one of its models. */
  providers?: Provider[];
  /** These switch off what can't work in the sandbox. */
  env?: Record<string, string>;
}

const named = (patterns: string): RegExp => new RegExp(`^(?:${patterns.trim().split(/\s+/).join('|')})$`);
const provider = (id: string, keys: string, hosts: string): Provider => ({
  id,
  keys: keys.split(' '),
  hosts: hosts.split(' '),
});

const OPENAI = ['chatgpt.com', 'api.openai.com', 'auth.openai.com'];
const ANTHROPIC = ['api.anthropic.com', 'platform.claude.com'];

export const NEEDS: Record<KnownAgent, Needs> = {
  claude: {
    state: [
      {
        path: '${CLAUDE_CONFIG_DIR:-~/.claude}',
        settings: named('settings.*json .*[.]md rules agents commands skills hooks plugins output-styles'),
        copied: ['.claude.json'],
        login: '.credentials.json',
      },
    ],
    homeFile: '.claude.json',
    variables: [
      'ANTHROPIC_API_KEY',
      'ANTHROPIC_AUTH_TOKEN',
      'ANTHROPIC_BASE_URL',
      'ANTHROPIC_CUSTOM_HEADERS',
      'CLAUDE_CODE_OAUTH_TOKEN',
    ],
    hosts: ANTHROPIC,
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  },
  codex: {
    state: [
      {
        path: '${CODEX_HOME:-~/.codex}',
        settings: named('.*config[.]toml .*[.]md [.]env hooks[.]json hooks rules agents prompts skills'),
        login: 'auth.json',
      },
    ],
    variables: ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'CODEX_API_KEY', 'CODEX_REFRESH_TOKEN_URL_OVERRIDE'],
    hosts: OPENAI,
  },
  gemini: {
    state: [
      {
        path: '${GEMINI_CLI_HOME:-~}/.gemini',
        settings: named('settings[.]json .*[.]md [.]env agents commands extensions hooks policies skills'),
        copied: ['trustedFolders.json', 'google_accounts.json', 'gemini-credentials.json'],
        login: 'oauth_creds.json',
      },
    ],
    variables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_VERTEX_BASE_URL'],
    hosts: ['cloudcode-pa', 'oauth2', 'www', 'generativelanguage'].map((name) => `${name}.googleapis.com`),
    env: { GEMINI_SANDBOX: 'false' },
  },
  opencode: {
    state: [
      {
        path: '${XDG_CONFIG_HOME:-~/.config}/opencode',
        settings: named('.*[.]jsonc? .*[.]md node_modules (?:agent|command|mode|plugin|skill|tool)s?'),
      },
      { path: '${XDG_CACHE_HOME:-~/.cache}/opencode', settings: named('bin packages'), copied: ['models.json'] },
      { path: '${XDG_DATA_HOME:-~/.local/share}/opencode', login: 'auth.json' },
      { path: '${XDG_STATE_HOME:-~/.local/state}/opencode', copied: ['model.json'] },
    ],
    variables: ['OPENCODE_API_KEY', 'OPENCODE_CONFIG_CONTENT'],
    hosts: ['opencode.ai', 'models.opencode.ai'],
    providers: [
      provider('anthropic', 'ANTHROPIC_API_KEY', ANTHROPIC.join(' ')),
      provider('openai', 'OPENAI_API_KEY', OPENAI.join(' ')),
      provider('google', 'GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY', 'generativelanguage.googleapis.com'),
      provider('github-copilot', '', 'api.githubcopilot.com'),
      provider('openrouter', 'OPENROUTER_API_KEY', 'openrouter.ai'),
      provider('deepseek', 'DEEPSEEK_API_KEY', 'api.deepseek.com'),
      provider('groq', 'GROQ_API_KEY', 'api.groq.com'),
      provider('mistral', 'MISTRAL_API_KEY', 'api.mistral.ai'),
      provider('xai', 'XAI_API_KEY', 'api.x.ai'),
    ],
    env: { OPENCODE_DISABLE_AUTOUPDATE: '1' },
  },
  qwen: {
    state: [
      {
        path: '${QWEN_HOME:-~/.qwen}',
        settings: named('settings[.]json .*[.]md [.]env agents commands extensions hooks skills'),
        copied: ['trustedFolders.json'],
        login: 'oauth_creds.json',
      },
    ],
    variables: ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'DASHSCOPE_API_KEY', 'BAILIAN_CODING_PLAN_API_KEY'],
    hosts: [
      'chat.qwen.ai',
      'portal.qwen.ai',
      ...['dashscope', 'dashscope-intl', '*.dashscope'].map((name) => `${name}.aliyuncs.com`),
    ],
    env: { QWEN_SANDBOX: 'false' },
  },
};

/** Follows `~` and `${VARIABLE:-otherwise}`. */
function expandPath(path: string, valueOf: (name: string) => string | undefined): string {
  const filled = path.replace(/\$\{(\w+):-([^}]*)\}/g, (_, name: string, usual: string) => valueOf(name) || usual);
  return resolve(valueOf('HOME') || homedir(), filled.replace(/^~(?:\/+|$)/, ''));
}

/** By their full paths: those of the agent that it is known as, and those that its entry adds. */
export function stateFoldersOf(
  agent: Partial<Pick<AcpAgent, 'known' | 'state' | 'env'>>,
  inherited: Record<string, string>,
): StateFolder[] {
  const folders = [...(agent.state ?? []).map((path) => ({ path })), ...(agent.known ? NEEDS[agent.known].state : [])];
  const expanded = folders.map((folder) => ({
    ...folder,
    path: expandPath(folder.path, (name) => agent.env?.[name] ?? inherited[name]),
  }));
  return [...new Map(expanded.map((folder) => [folder.path, folder])).values()];
}

/** Those of every agent that the user may have. */
export function allStateFolders({ acp_agents: entries }: Settings, env: Record<string, string>): string[] {
  const agents = [{}, ...Object.values(entries)].flatMap((entry) =>
    (Object.keys(NEEDS) as KnownAgent[]).map((known) => ({ ...entry, known })),
  );
  return [...new Set(agents.flatMap((agent) => stateFoldersOf(agent, env)).map(({ path }) => path))];
}
