import { isModelKey } from '../adapters/environment.js';
import { isBuiltIn } from '../adapters/registry.js';
import { isServerVariable, namesServer } from '../config/model-server.js';
import { SubagentError } from '../model/error.js';
import { MAX_GIVEN_ENV_BYTES } from '../model/limits.js';
import { expand, ODD_VARIABLE } from '../model/variables.js';

/** Each entry is `NAME=VALUE` or `NAME`, as for `--env`. */
type Env = string[] | undefined;

const nameOf = (entry: string): string => entry.split('=', 1)[0] as string;

const isClisOwn = (entry: string): boolean => isBuiltIn((entry.split('_', 1)[0] as string).toLowerCase());

export function tooMuchEnv(): SubagentError {
  const detail = "The tasks' `env` values are more than 100 kB together";
  return new SubagentError('limit_exceeded', detail, 'Keep them in files');
}

/** Fills in each `${NAME}`. Only for what the plan itself says: a typed value is final, whatever it looks like. */
export function expandEnv(env: Env, invalid: (problem: string) => Error): Env {
  let size = 0;
  return env?.map((entry) => {
    const name = nameOf(entry);
    const value = entry.slice(name.length);
    // The text is not repeated, as it may hold a key.
    if (ODD_VARIABLE.test(value)) throw invalid(`env.${name} has a \${…} that is no \${NAME}, the only form filled in`);
    const filled = expand(value, process.env, (unset) => {
      throw invalid(`env.${name} needs the variable ${unset}, and it is not set`);
    });
    size += filled.length;
    if (size > MAX_GIVEN_ENV_BYTES) throw tooMuchEnv();
    return name + filled;
  });
}

/** A later value wins. As with profiles, a level that chooses another server gets no key of the levels before it. */
export function mergeEnv(earlier: Env, later: Env, laterArgs: string[] = []): Env {
  if (!earlier) return later;
  const entries = new Map(earlier.map((entry) => [nameOf(entry), entry]));
  const isOtherServer = (entry: string): boolean =>
    entries.get(nameOf(entry)) !== entry &&
    (isServerVariable(nameOf(entry)) || (isClisOwn(entry) && namesServer(entry.slice(nameOf(entry).length))));
  const changesServer = later?.some(isOtherServer) || laterArgs.some(namesServer);
  const isKey = (name: string): boolean => isModelKey(name) || name.endsWith('_CUSTOM_HEADERS');
  return [...earlier.filter((entry) => !(changesServer && isKey(nameOf(entry)))), ...(later ?? [])];
}
