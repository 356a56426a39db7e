import { isModelKey } from '../adapters/environment.js';
import { isServerVariable } from '../config/model-server.js';
import { SubagentError } from '../model/error.js';
import type { Request } from '../model/request.js';
import { fingerprint } from '../model/text.js';

export interface Variables {
  names: Request['env'];
  values: Record<string, string>;
}

/** Reads `--env`. `earlier` are the variables that a task was started with, which it needs again. */
export function readVariables(typed: string[] = [], earlier: Request['env'] = []): Variables {
  const now = new Map<string, string | undefined>();
  for (const text of typed) {
    const [, name, value] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
    // The text may be a secret that was typed without its name, so it is not repeated.
    if (!name)
      throw new SubagentError(
        'invalid_usage',
        "An --env does not start with a variable's name",
        'Use --env NAME=VALUE',
      );
    now.set(name, value);
  }
  const isNewServer = ([name, value]: [string, string | undefined]): boolean =>
    isServerVariable(name) && checkOf(value ?? inherit(name)) !== earlier.find((one) => one.name === name)?.check;
  // A key that was passed on to one server goes to another only if it is typed again.
  const changesServer = now.entries().some(isNewServer);
  const kept = earlier.filter(({ name, inherited }) => inherited && !(changesServer && isModelKey(name)));
  const given = new Map([...kept.map(({ name }) => [name, undefined] as const), ...now]);
  const missing = earlier.filter(({ name }) => !given.has(name)).map(({ name }) => name);
  if (missing.length > 0) {
    const detail = `The task was started with --env ${missing.join(', ')}, and values are never stored`;
    throw new SubagentError('invalid_usage', detail, `Add ${missing.map((name) => `--env ${name}=VALUE`).join(' ')}`);
  }
  return {
    names: [...given].map(([name, value]) => ({
      name,
      inherited: value === undefined,
      check: checkOf(value ?? inherit(name)),
    })),
    values: Object.fromEntries([...given].map(([name, value]) => [name, value ?? inherit(name)])),
  };
}

function checkOf(value: string): string {
  return fingerprint(value).slice(-3);
}

function inherit(name: string): string {
  const value = process.env[name];
  if (typeof value === 'string') return value;
  throw new SubagentError(
    'invalid_usage',
    `--env ${name} names a variable that is not set`,
    `Set it, or use --env ${name}=VALUE`,
  );
}
