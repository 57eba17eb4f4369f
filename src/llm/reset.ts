// When a limit ends, read from the words of an agent or a server.
import { firstPositive } from './fields.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: HOUR_MS, d: DAY_MS };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
/** A message often outlives the time that it names. A time of day that passed this recently doesn't mean tomorrow. */
const JUST_PASSED_MS = 3 * HOUR_MS;

const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|milliseconds?|s|sec(?:ond)?s?|m|min(?:ute)?s?|h|(?:hr|hour)s?|d|days?)(?![a-z])/gi;
const DURATION = new RegExp(
  `(?:(?:again|retry|resets?) (?:in|after) |"retryDelay": ?")((?:${AMOUNT.source},? ?(?:and )?)+)`,
  'i',
);
const UNIX_TIME = /(?:reached\||resets?_?at"?: ?"?)(\d{10,13})\b/i;

const DATE = `(?<iso>\\d{4}-\\d\\d-\\d\\d)|(?<month>${MONTHS.join('|')})[a-z]* (?<day>\\d\\d?)(?:st|nd|rd|th)?(?:,? (?<year>\\d{4}))?`;
const CLOCK =
  /(?<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?)?(?:\s?(?<half>[ap])m)?/.source;
const MOMENT = new RegExp(
  `(?:resets?|again|regain access)(?: at| on)? (?=\\d|${MONTHS.join('|')})(?:(?:${DATE})(?:,? at |,? |T)?)?(?:${CLOCK})?(?<rest>.*)`,
  'i',
);
const ZONE = /^ ?\(?([A-Z]\w+(?:\/[\w+-]+)+|(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|Z\b|UTC|[A-Z]{2,3}T\b)/;

function durationIn(text: string): number | undefined {
  const amounts = [...(DURATION.exec(text)?.[1] ?? '').toLowerCase().matchAll(AMOUNT)];
  const msOf = (unit: string): number => UNIT_MS[/^(?:ms|mil)/.test(unit) ? 'ms' : unit.charAt(0)] ?? 0;
  return firstPositive(amounts.reduce((sum, [, count, unit = '']) => sum + Number(count) * msOf(unit), 0));
}

/** In seconds or in milliseconds. */
export function fromUnixTime(time: number): number {
  return time < 1e11 ? time * 1000 : time;
}

/** How far the zone's clocks are ahead of UTC at `time`. With no zone, this machine's. NaN for an unknown one. */
function offsetOf(zone: string | undefined, time: number): number {
  if (zone && !zone.includes('/')) return -Date.parse(`1 Jan 1970 00:00 ${zone}`);
  try {
    const shown = new Intl.DateTimeFormat('en', { timeZone: zone, timeZoneName: 'longOffset' }).format(time);
    return offsetOf(shown.slice(shown.indexOf('GMT')), time);
  } catch {
    return Number.NaN;
  }
}

function momentIn(text: string, now: number): number | undefined {
  const { iso, month, day, year, hour, minute = 0, second = 0, half, rest = '' } = MOMENT.exec(text)?.groups ?? {};
  const zone = ZONE.exec(rest)?.[1];
  // Agents give the user's own time. A date in figures is a server's, whose zone could be any.
  if (iso ? !zone : !month && !hour) return undefined;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour ?? 0);
  const timeOfDay = ((hours * 60 + Number(minute)) * 60 + Number(second)) * 1000;
  const today = new Date(now + offsetOf(zone, now)).setUTCHours(0, 0, 0, 0);
  const inYear = (number: number): number => Date.UTC(number, MONTHS.indexOf(month?.toLowerCase() ?? ''), Number(day));
  const thisYear = new Date(today).getUTCFullYear();

  let days = [today - DAY_MS, today, today + DAY_MS];
  if (iso) days = [Date.parse(iso)];
  else if (year) days = [inYear(Number(year))];
  else if (month) days = [inYear(thisYear), inYear(thisYear + 1)].filter((date) => date - today < 60 * DAY_MS);
  return days
    .map((date) => date + timeOfDay)
    .map((shown) => shown - offsetOf(zone, shown - offsetOf(zone, shown)))
    .find((time) => time > now - JUST_PASSED_MS);
}

/** The milliseconds until the reset that `text` names: a duration, a Unix time, a date or a time of day. */
export function waitNamedIn(text: string, now = Date.now()): number | undefined {
  const unixTime = UNIX_TIME.exec(text)?.[1];
  const at = unixTime ? fromUnixTime(Number(unixTime)) : momentIn(text, now);
  return durationIn(text) ?? firstPositive((at ?? now) - now);
}
