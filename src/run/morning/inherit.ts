// A reply or a landing carries on a launch, so it works as that did unless its own flags say otherwise.
import { settingsChosenBy } from '../../config/profiles.ts';
import { OWN_AGENT, type Settings } from '../../config/settings.ts';
import { requireSandbox } from '../../exec/sandbox/programs.ts';
import type { Session } from '../../runtime/context.ts';

const OF_REVIEW = ['--review', '--no-review'];
const OF_OWN_AGENT = ['--profile', '--model', '--base-url'];

/** What each flag in `Mode.flags` sets, and the flags of the launch that it makes moot. */
const FLAGS: Record<string, { sets(value: string, now: Settings): Partial<Settings>; replaces?: string[] }> = {
  '--with': { sets: (value) => ({ with: value }), replaces: ['--with', ...OF_OWN_AGENT] },
  '--profile': { sets: (value, now) => settingsChosenBy(now, value), replaces: ['--with', ...OF_OWN_AGENT] },
  '--model': { sets: (model) => ({ model }), replaces: ['--with', '--model'] },
  '--base-url': { sets: (value) => ({ base_url: value }), replaces: ['--with', '--base-url'] },
  '--review': { sets: (name, now) => ({ review: name || now.review || true }), replaces: OF_REVIEW },
  '--no-review': { sets: () => ({ review: false }), replaces: OF_REVIEW },
  '--allow-host': { sets: (host, now) => ({ 'commands.hosts': [...new Set([...now['commands.hosts'], host])] }) },
};

const isFlag = (word = ''): boolean => Object.hasOwn(FLAGS, word);

/** The value is empty for a flag that has none. */
const pairsOf = (flags: readonly string[] = []): [flag: string, value: string][] =>
  flags.flatMap((flag, at) => (isFlag(flag) ? [[flag, isFlag(flags[at + 1]) ? '' : (flags[at + 1] ?? '')]] : []));

/** `--no-confirm` is never inherited, and work that was done in the sandbox stays there. */
export function inheritFlags(session: Session): void {
  const { launch, wasConfined } = session.state.record;
  const { maxCost, maxTime, maxSteps, flags, unattended } = launch?.mode ?? {};
  const own = session.invocation;
  const given = pairsOf(own.flags);
  const isMoot = ([flag, value]: [string, string]): boolean =>
    given.some(([other, its]) => FLAGS[other]?.replaces?.includes(flag) || (other === flag && its === value));
  const inherited = pairsOf(flags).filter((pair) => !isMoot(pair));
  const isConfined = wasConfined || (unattended && own.settings['commands.confirm']);
  if (isConfined) requireSandbox(own.env);

  let settings = { ...own.settings, ...(isConfined && { 'commands.sandbox': true }) };
  if (inherited.some(([flag]) => OF_OWN_AGENT.includes(flag))) settings.with = OWN_AGENT;
  // The given ones come last, since a profile sets the model too.
  const applied = inherited.some(([flag]) => flag === '--profile') ? [...inherited, ...given] : inherited;
  for (const [flag, value] of applied) settings = { ...settings, ...FLAGS[flag]?.sets(value, settings) };
  session.changeSettings(settings);
  session.inherit({
    maxCost: own.maxCost ?? maxCost,
    maxTime: own.maxTime ?? maxTime,
    maxSteps: own.maxSteps ?? maxSteps,
    flags: inherited.length ? [...inherited, ...given].flat().filter(Boolean) : own.flags,
  });
  if (unattended) session.becomeUnattended();
}
