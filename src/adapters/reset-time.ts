const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { w: 7 * DAY_MS, d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000 };
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const ZONE_HOURS: Record<string, number> = {
  UTC: 0,
  GMT: 0,
  Z: 0,
  PST: -8,
  PDT: -7,
  MST: -7,
  MDT: -6,
  CDT: -5,
  EST: -5,
  EDT: -4,
  CET: 1,
  CEST: 2,
  JST: 9,
};

const LEAD = /\b(?:resets?|try again|retry|regain access)(?: (?:at|on|in|after))?(?: about| approximately)? /gi;
const SPAN =
  /(\d+(?:\.\d+)?) ?(ms|w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])[, ]*(?:and )?/giy;
const NAMED_DATE = /(?<month>[a-z]{3})[a-z]* (?<day>\d{1,2})(?:st|nd|rd|th)?(?:,? (?<year>\d{4}))?,?(?: at)? /;
const NUMERIC_DATE = /(?:(?<numericYear>\d{4})-)?(?<numericMonth>\d\d)-(?<numericDay>\d\d)(?: at)?[ T]/;
const DAY_NAME = /(?<dayName>tomorrow|(?:sun|mon|tue|wed|thu|fri|sat)[a-z]*),?(?: at)? /;
const TIME = /(?<hour>\d{1,2})(?::(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?)? ?(?<half>[ap]m)?/;
const MOMENT = new RegExp(`^(?:${NAMED_DATE.source}|${NUMERIC_DATE.source}|${DAY_NAME.source})?${TIME.source}`, 'i');
const ZONE =
  /^ ?(?:\((?<place>[A-Za-z]+\/[\w/+-]+)\)|\(?(?<letters>[A-Z]{1,3}T|UTC|Z)?(?:(?<sign>[+-])(?<hours>\d{1,2}):?(?<minutes>\d\d)?|\b))/;

/** When a limit ends, from words such as "resets 2pm (Asia/Shanghai)" or "try again in 58 hours". */
export function parseResetTime(text: string, now: number): string | undefined {
  const epoch = /limit reached\|(\d{10})\b/i.exec(text)?.[1];
  if (epoch) return isoTime(Number(epoch) * 1000);
  for (const lead of text.matchAll(LEAD)) {
    const rest = text.slice(lead.index + lead[0].length).replace(/\s+/g, ' ');
    const moment = isoTime(afterSpan(rest, now) ?? atMoment(rest, now));
    if (moment) return moment;
  }
  return undefined;
}

export function isoTime(epochMs: number | undefined): string | undefined {
  return new Date(epochMs ?? Number.NaN).toJSON() ?? undefined;
}

function afterSpan(text: string, now: number): number | undefined {
  const parts = [...text.toLowerCase().matchAll(SPAN)];
  const lengths = parts.map(
    ([, amount, unit = '']) => Number(amount) * (unit === 'ms' ? 1 : (UNIT_MS[unit[0] ?? ''] ?? 0)),
  );
  return parts.length > 0 ? lengths.reduce((sum, length) => sum + length, now) : undefined;
}

function atMoment(text: string, now: number): number | undefined {
  const match = MOMENT.exec(text);
  const part = match?.groups;
  if (!match || !part || !(part.minute || part.half)) return undefined;
  const hour = part.half ? (Number(part.hour) % 12) + (/p/i.test(part.half) ? 12 : 0) : Number(part.hour);
  const month = part.month ? MONTHS.indexOf(part.month.toLowerCase()) : Number(part.numericMonth) - 1;
  const [day, year] = [part.day ?? part.numericDay, part.year ?? part.numericYear];
  if (month < 0) return undefined;
  try {
    const offsetAt = offsetOf(text.slice(match[0].length));
    const today = new Date(now + offsetAt(now));
    const candidate = (step: number): number => {
      const date: [number, number, number] = day
        ? [Number(year ?? today.getUTCFullYear() + step), month, Number(day)]
        : [today.getUTCFullYear(), today.getUTCMonth(), today.getUTCDate() + step];
      const wall = Date.UTC(...date, hour, Number(part.minute ?? 0), Number(part.second ?? 0));
      return wall - offsetAt(wall - offsetAt(wall));
    };
    if (part.dayName) {
      const weekday = WEEKDAYS.indexOf(part.dayName.slice(0, 3).toLowerCase());
      const step = weekday === -1 ? 1 : (weekday - today.getUTCDay() + 7) % 7;
      return candidate(step) >= now ? candidate(step) : candidate(step + 7);
    }
    // What is left out (the day, or the year) is the next one that fits. Printed times are rounded down.
    return candidate(0) >= now - (day ? DAY_MS : 120_000) ? candidate(0) : candidate(1);
  } catch {
    return undefined; // A zone that this Node does not know.
  }
}

/** With no zone, the CLI has printed this machine's time. Letters that we do not know give no time at all. */
function offsetOf(text: string): (at: number) => number {
  const { place, letters, sign, hours = 0, minutes = 0 } = ZONE.exec(text)?.groups ?? {};
  if (!letters && !sign) return (at) => zoneOffset(at, place);
  const shift = (sign === '-' ? -1 : 1) * (Number(hours) + Number(minutes) / 60);
  return () => ((ZONE_HOURS[letters ?? 'UTC'] ?? Number.NaN) + shift) * 3_600_000;
}

function zoneOffset(at: number, timeZone: string | undefined): number {
  // Temporal misreads a TZ such as JST-9.
  if (!timeZone) return -new Date(at).getTimezoneOffset() * 60_000;
  return Temporal.Instant.fromEpochMilliseconds(Math.round(at)).toZonedDateTimeISO(timeZone).offsetNanoseconds / 1e6;
}
