// The form of a parsed file in the cache. Values that may be keys are there only as places in the file.

export type Span = [start: number, end: number];

export const MAY_BE_SECRET = ['env', 'headers', 'telegram'];

export function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
