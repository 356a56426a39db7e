// Figures and times, as a person reads them.
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
] as const;

export const whole = (count: number): string => count.toLocaleString('en');
export const compact = (count: number): string => COMPACT.format(count);
export const moment = (at: string): string => MOMENT.format(new Date(at));
export const counted = (count: number, noun: string): string => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
export const folderName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? 'Unknown project';
export const spaced = (code: string): string => code.replaceAll('_', ' ');
export const dotted = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' · ');

/** Small sums keep their digits, lest they pass for nothing. */
export function dollars(amount: number): string {
  const digits = amount > 0 && amount < 0.01 ? 4 : 2;
  return `$${amount.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

export function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (part: number): string => String(part).padStart(2, '0');
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

export function relative(at: string, now: number): string {
  const ahead = Date.parse(at) - now;
  const [unit, size] = UNITS.find(([, ms]) => Math.abs(ahead) >= ms) ?? ['s', 1000];
  const amount = Math.floor(Math.abs(ahead) / size);
  if (unit === 's' && amount < 2) return 'just now';
  return ahead > 0 ? `in ${amount} ${unit}` : `${amount} ${unit} ago`;
}
