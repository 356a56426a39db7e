const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;

/** Milliseconds for `90s`, `10m`, `1h30m` or a bare number of seconds. */
export function parseDuration(typed: string): number | undefined {
  const text = typed.trim().toLowerCase();
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  let total = 0;
  const rest = text.replace(/(\d+(?:\.\d+)?)(ms|s|m|h|d)/gy, (_, amount: string, unit: keyof typeof UNIT_MS) => {
    total += Number(amount) * UNIT_MS[unit];
    return '';
  });
  return text !== '' && rest === '' ? total : undefined;
}

/** The inverse of `parseDuration`, in the largest unit that is exact. */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).find(([, size]) => ms >= size && ms % size === 0) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}
