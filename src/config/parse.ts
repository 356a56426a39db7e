import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type * as z from 'zod/mini';
import type { SubagentError } from '../model/error.js';
import { defined } from '../model/merge.js';
import { ODD_VARIABLE } from '../model/variables.js';
import { bestEffort } from '../os/files.js';
import { decode } from './decode.js';
import { absoluteIn } from './folders.js';
import { MISPLACED, misplacedKeyLine, splitFrontMatter } from './front-matter.js';
import { invalidAt } from './place.js';
import { type Config, configSchema, KNOWN_KEYS, type Persona, type Profile, personaSchema } from './schema.js';
import { checkShape } from './shape.js';
import { Yaml } from './yaml.js';

class ConfigFile extends Yaml {
  constructor(
    private readonly path: string,
    text: string,
  ) {
    super(text, (line, problem) => invalidAt(path, line, problem));
  }

  check<Value>(schema: z.ZodMiniType<Value>): Value {
    return checkShape(schema, this.value() ?? {}, KNOWN_KEYS, (keys, problem) => this.invalid(keys, problem));
  }

  invalid(keys: PropertyKey[], problem: string): SubagentError {
    return invalidAt(this.path, this.lineOf(keys), `${keys.join('.') || 'the file'} ${problem}`);
  }
}

/** `base` is the folder that relative paths start from. */
export function parseConfig(path: string, bytes: Buffer, base: string): Config {
  const yaml = new ConfigFile(path, decode(bytes, path, 'invalid_config'));
  const { agents, hooks, board, worktree, docker, ...rest } = yaml.check(configSchema);
  const config: Config = {
    ...rest,
    worktree: worktree ?? undefined,
    docker: docker ? defined(docker) : undefined,
    hooks: hooks ?? undefined,
    agents: {},
    lines: { default_agent: yaml.lineOf(['default_agent']) },
  };
  const outside = worktree?.copy?.find((path) => isAbsolute(path) || path.split(/[\\/]/).includes('..'));
  if (outside) throw yaml.invalid(['worktree', 'copy'], `has ${outside}; it takes paths within the repository`);
  for (const [name, profile] of Object.entries(agents ?? {})) {
    const at = ['agents', name];
    if (Object.hasOwn(config.agents, name.toLowerCase()))
      throw yaml.invalid(at, 'is there twice, in another letter case');
    config.agents[name.toLowerCase()] = settle(yaml, at, profile, base);
    for (const keys of [at, ...Object.keys(profile).map((key) => [...at, key])])
      config.lines[keys.join('.').toLowerCase()] = yaml.lineOf(keys);
  }
  for (const [name, entry] of Object.entries(board ?? {})) {
    const { plan, prompt_file, each_line } = entry;
    const files = Object.entries(defined({ plan, prompt_file, each_line })).map(([key, file]) => [
      key,
      absoluteIn(base, file as string),
    ]);
    config.board = {
      ...config.board,
      [name]: { ...settle(yaml, ['board', name], entry, base), ...Object.fromEntries(files) },
    };
    config.lines[`board.${name}`] = yaml.lineOf(['board', name]);
  }
  return config;
}

export function parsePersona(path: string, bytes: Buffer, base: string): Persona {
  const text = decode(bytes, path, 'invalid_config');
  if (text.trim() === '') throw invalidAt(path, 1, 'the file is empty');
  const parts = splitFrontMatter(text);
  if (!parts) throw invalidAt(path, 1, 'the front matter has no closing ---');
  const misplaced = parts.frontMatter === undefined && misplacedKeyLine(parts.body);
  if (misplaced) throw invalidAt(path, misplaced, MISPLACED);
  const yaml = new ConfigFile(path, parts.frontMatter ?? '');
  const { name: _, agent, ...profile } = yaml.check(personaSchema);
  return { ...settle(yaml, [], { extends: agent, ...profile }, base), instructions: parts.body.trim() };
}

/** What a file that is not trusted would decide. It is never an error, since such a file has no say. */
export function parseClaims(path: string, bytes: Buffer): { agents: string[]; hasDefault: boolean; hasVeto: boolean } {
  try {
    const { agents, default_agent, hooks } = new ConfigFile(
      path,
      decode(bytes, path, 'invalid_config'),
    ).value() as Config;
    return {
      agents: Object.keys(agents ?? {}).map((name) => name.toLowerCase()),
      hasDefault: Boolean(default_agent),
      hasVeto: hooks?.some(({ on }) => /before/i.test(String(on))) === true,
    };
  } catch {
    return { agents: [], hasDefault: false, hasVeto: bytes.includes('before') };
  }
}

/** Checks what the schema cannot, and makes paths absolute. */
function settle(yaml: ConfigFile, at: string[], profile: Profile, base: string): Profile {
  for (const key of ['model', 'fallback_model', 'arg', 'add_dir', 'files', 'schema', 'cwd', 'extends'] as const) {
    // Options are stored with the task, and values from the environment never are.
    if (/\$\{\w+\}/.test(String(profile[key])))
      throw yaml.invalid([...at, key], 'cannot hold a variable; only env and command can');
  }
  const texts = [...(profile.command ?? []), ...Object.values(profile.env ?? {})];
  const wrong = texts.map((text) => (ODD_VARIABLE.exec(text) ?? /(?<!\$)\{prompt\}/.exec(text))?.[0]).find(Boolean);
  if (wrong) {
    const key = profile.command?.some((word) => word.includes(wrong)) ? 'command' : 'env';
    throw yaml.invalid([...at, key], `has ${wrong}; only \${NAME}, {prompt_file}, {model} and {session} are filled in`);
  }
  for (const key of ['output', 'resume_args'] as const) {
    if (profile[key] && !profile.command) throw yaml.invalid([...at, key], 'needs a `command` beside it');
  }
  const absolute = (path: string): string => absoluteIn(base, path);
  // The agent runs in any folder, and a script must be the one that was trusted.
  const anchored = (word: string): string =>
    bestEffort(() => statSync(join(base, word)).isFile()) ? join(base, word) : word;
  const [program = '', ...args] = profile.command ?? [];
  const settled: Profile = {
    ...profile,
    command: profile.command && [/^[^$].*[\\/]/.test(program) ? absolute(program) : program, ...args.map(anchored)],
    add_dir: profile.add_dir?.map(absolute),
    files: profile.files?.flatMap((list) => list.split(',')).map(absolute),
    schema: profile.schema && absolute(profile.schema),
    cwd: profile.cwd && absolute(profile.cwd),
  };
  return defined(settled);
}
