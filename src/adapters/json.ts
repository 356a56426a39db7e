// A CLI's events are read field by field: a new version may change any shape, and must not make us throw.

export type Json = Record<string, unknown>;

export function parseObject(line: string): Json {
  const start = line.indexOf('{');
  if (start === -1 || line.slice(0, start).trim() !== '') return {};
  try {
    return objectOf(JSON.parse(line.slice(start)));
  } catch {
    return {};
  }
}

export function withoutComments(json = ''): string {
  return json.replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g, '$1');
}

/** Most of the CLIs allow comments in their settings. */
export function parseSettings(text: string | undefined): Json {
  return parseObject(withoutComments(text));
}

export function objectOf(value: unknown): Json {
  return typeof value === 'object' && value !== null ? (value as Json) : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function textsOf(value: unknown): string[] {
  return listOf(value).flatMap((item) => textOf(item) ?? []);
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

/** A session id goes back into a command line, so it must not be able to read as a flag. */
export function sessionIdOf(value: unknown): string | undefined {
  return /^\w[\w.:-]{0,127}$/.exec(textOf(value) ?? '')?.[0];
}

/** Nesting that `JSON.parse` accepts can overflow the stack of `JSON.stringify`. */
export function asText(value: unknown): string {
  try {
    return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  } catch {
    return '';
  }
}
