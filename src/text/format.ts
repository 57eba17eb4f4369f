export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (seconds < 60) return `${(Math.floor(ms / 100) / 10).toFixed(1)}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return hours < 24 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

/** For a clock that is still running: whole seconds, so that it changes once a second. */
export function formatElapsed(ms: number): string {
  return ms < 60_000 ? `${Math.floor(Math.max(0, ms) / 1000)}s` : formatDuration(ms);
}

/** In its largest unit alone, for a column. */
export function formatAge(ms: number): string {
  return formatElapsed(ms).split(' ')[0] ?? '';
}

/** A length of time as somebody would set it: `12h`, `1h 30m`, `5s`. */
export function formatSpan(ms: number): string {
  return formatDuration(ms).replace(/ 0[smh]$|\.0(?=s$)/, '');
}

/** The local time of day, with the weekday if it is most of a day from `now`. */
export function formatClock(time: number, now: number): string {
  const date = new Date(time);
  const day = time - now > 20 * 3_600_000 ? `${date.toDateString().slice(0, 3)} ` : '';
  return day + date.toTimeString().slice(0, 5);
}

/** Whole cents, or hundredths of one for an amount below a cent. */
export function formatCost(dollars: number): string {
  if (dollars === 0 || dollars >= 0.00995) return `$${dollars.toFixed(2)}`;
  return dollars < 0.0001 ? '<$0.0001' : `$${Number(dollars.toFixed(4))}`;
}

function scaled(value: number, units: string[]): string {
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, value)) / 3));
  const number = value / 1000 ** power;
  return `${number < 10 ? Number(number.toFixed(1)) : Math.floor(number)}${units[power]}`;
}

export function formatCount(count: number): string {
  return scaled(count, ['', 'k', 'M', 'G']);
}

export function formatBytes(bytes: number): string {
  return scaled(bytes, [' B', ' kB', ' MB', ' GB']);
}

/** Backticks that can enclose a text in Markdown: more than any run of them in it. */
export function backticksAround(text: string, fewest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), fewest));
}

/** Such as `a, b and 3 more`. */
export function listOf(items: readonly string[], most: number): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
