// The agents that `--with` can name: those that Wilk knows, and those in `acp_agents`.
import { basename } from 'node:path';
import { findProgram } from '../files/programs.ts';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import { OWN_AGENT, otherAgent, type Settings } from './settings.ts';

export interface Preset {
  title: string;
  command: string;
  args: string[];
  /** On npm. */
  package: string;
  /** What it calls itself over the protocol, which identifies it behind `npx` or a script. */
  reportedName: string;
  /** The agent's own program, where `command` is an adapter to it. */
  adapts?: string;
  login: string;
  /** The mode in which it asks. */
  askingMode?: string;
  reportsCost?: boolean;
  /** It calls a command completed whatever its exit code, and doesn't give that. */
  hidesExitCodes?: boolean;
}

export const PRESETS = {
  claude: {
    title: 'Claude Code',
    command: 'claude-agent-acp',
    args: [],
    package: '@agentclientprotocol/claude-agent-acp',
    reportedName: '@agentclientprotocol/claude-agent-acp',
    adapts: 'claude',
    login: 'Run "claude" and then /login, or set ANTHROPIC_API_KEY.',
    askingMode: 'default',
    reportsCost: true,
  },
  codex: {
    title: 'Codex',
    command: 'codex-acp',
    args: [],
    package: '@agentclientprotocol/codex-acp',
    reportedName: '@agentclientprotocol/codex-acp',
    adapts: 'codex',
    login: 'Run "codex login".',
    askingMode: 'read-only',
  },
  gemini: {
    title: 'Gemini CLI',
    command: 'gemini',
    args: ['--acp'],
    package: '@google/gemini-cli',
    reportedName: 'gemini-cli',
    login: 'Run "gemini" and sign in, or set GEMINI_API_KEY.',
    askingMode: 'default',
    hidesExitCodes: true,
  },
  opencode: {
    title: 'opencode',
    command: 'opencode',
    args: ['acp'],
    package: 'opencode-ai',
    reportedName: 'OpenCode',
    login: 'Run "opencode auth login".',
    reportsCost: true,
  },
  qwen: {
    title: 'Qwen Code',
    command: 'qwen',
    args: ['--acp'],
    package: '@qwen-code/qwen-code',
    reportedName: 'qwen-code',
    login: 'Run "qwen" and then /auth.',
    askingMode: 'default',
  },
} satisfies Record<string, Preset>;

export type KnownAgent = keyof typeof PRESETS;

const presets = new Map<string, Preset>(Object.entries(PRESETS));

export interface AcpAgent {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  /** Its folders and hosts in the sandbox, beyond those of the agent that it is known as. */
  state?: string[];
  hosts?: string[];
  /** How its program behaves. */
  preset?: Preset;
  /** Whose files, login and hosts it has. */
  known?: KnownAgent;
}

export interface AgentAtHand {
  name: string;
  title: string;
}

interface Source {
  settings: Settings;
  env: Record<string, string | undefined>;
}

export function agentNames({ acp_agents: named }: Settings): string[] {
  return [...new Set([OWN_AGENT, ...Object.keys(named), ...presets.keys()])];
}

export function knownAgent(fits: (preset: Preset, name: string) => boolean): KnownAgent | undefined {
  return (Object.keys(PRESETS) as KnownAgent[]).find((name) => fits(PRESETS[name], name));
}

/** By its program or the package that `npx` is given, or else by its name. */
export function knownAs({ acp_agents: entries }: Settings, name: string): KnownAgent | undefined {
  const { command = '', args = [] } = entries[name] ?? {};
  const packages = args.map((arg) => arg.replace(/(?<=.)@.*/, ''));
  return (
    knownAgent((preset) => preset.command === basename(command) || packages.includes(preset.package)) ??
    knownAgent((_, each) => each === name)
  );
}

/** With its program's absolute path. Throws a `UsageError` that says what to install or set. */
export function findAcpAgent({ settings, env }: Source, name: string, cwd: string): AcpAgent {
  const own = Object.hasOwn(settings.acp_agents, name) ? settings.acp_agents[name] : undefined;
  const { command, args = [] } = own ?? presets.get(name) ?? {};
  if (command === undefined) {
    const names = agentNames(settings);
    const hint = didYouMean(name, names) || ` There are ${names.join(', ')}, and acp_agents in the settings adds more.`;
    throw new UsageError(`There is no agent "${oneLine(name, 60)}".${hint}`);
  }
  const preset = [...presets.values()].find((each) => each.command === basename(command));
  const program = findProgram(command, cwd, own?.env?.PATH ?? env.PATH);
  if (program)
    return { ...own, name, command: program, args, env: own?.env ?? {}, preset, known: knownAs(settings, name) };
  const remedy = preset ? `Install it: npm install -g ${preset.package}` : 'Install it, or correct acp_agents.';
  const fault = command.includes('/') ? 'is no program' : 'is not on PATH';
  throw new UsageError(`The agent ${name} needs "${command}", which ${fault}. ${remedy}`);
}

/** The agents that the user has named or installed, even if they lack an adapter. */
export function agentsAtHand({ settings, env }: Source, cwd: string): AgentAtHand[] {
  const has = (command?: string): boolean => Boolean(command && findProgram(command, cwd, env.PATH));
  return agentNames(settings).flatMap((name) => {
    const preset = presets.get(name);
    const isAtHand = Object.hasOwn(settings.acp_agents, name) || has(preset?.command) || has(preset?.adapts);
    return isAtHand && otherAgent(name) ? { name, title: preset?.title ?? name } : [];
  });
}

interface Terms extends Source {
  maxCost?: number;
}

/** As `findAcpAgent`, and also refuses a flag whose promise Wilk can't keep for that agent. */
export function requireAgent(terms: Terms, name: string, cwd: string): AcpAgent {
  const { maxCost } = terms;
  const agent = findAcpAgent(terms, name, cwd);
  if (maxCost !== undefined && agent.preset && !agent.preset.reportsCost) throw new UsageError(noCostFrom(name));
  return agent;
}

export function noCostFrom(name: string): string {
  return `--max-cost needs to know the cost, which ${name} doesn't report. Use --max-time.`;
}
