import { execFile } from 'node:child_process';
import { dirname } from 'node:path';

const TIMEOUT_MS = 600_000;

/** No credentials, and none of the variables by which a git hook would point us at another repository. */
const NEEDED_VARIABLE =
  /^(PATH|PATHEXT|HOME|USERPROFILE|HOMEDRIVE|HOMEPATH|SYSTEMROOT|XDG_CONFIG_HOME|SUDO_UID|DEVELOPER_DIR|EMAIL|TZ|GIT_(CONFIG\w*|EXEC_PATH|(AUTHOR|COMMITTER)_(NAME|EMAIL)))$/i;

const SETTINGS = [
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.hooksPath=/dev/null',
  'core.safecrlf=false',
  // It would mark each file that we check out as unchanged, and hide every edit.
  'core.ignoreStat=false',
];

/** Input and output are latin1, which keeps the bytes of a file name whatever its encoding. */
export type Git = (args: string[], input?: string) => Promise<string>;

export class GitError extends Error {
  constructor(
    message: string,
    readonly status: unknown,
    readonly stdout: string,
  ) {
    super(message);
  }
}

/** Makes a git for one folder, with these variables. */
export interface GitMaker {
  (cwd: string, extraEnv?: Record<string, string>): Git;
  /** Those that are turned off, as `filter.NAME`. */
  filters: string[];
}

/**
 * Git that runs none of the repository's hooks or filters: those may be scripts that a worker has just edited.
 * `spared` are filters that are known to be programs of their own.
 */
export async function inertGit(folder: string, spared: string[] = []): Promise<GitMaker> {
  // With `explicit`, git in a git folder would list none of that repository's own filters.
  const keys = (
    await run(folder, ['-c', 'safe.bareRepository=all', 'config', '--list', '--name-only', '-z'], {})
  ).split('\0');
  const names = keys.flatMap((key) => /^filter\..*(?=\.\w+$)/s.exec(decode(key))?.[0] ?? []);
  const filters = [...new Set(names)].filter((name) => !spared.includes(name));
  if (filters.some((name) => /[=\ufffd]/.test(name))) throw new Error('a filter has a name that cannot be turned off');
  const off = filters.flatMap((name) =>
    ['clean=', 'smudge=', 'process=', 'required=false'].map((key) => `${name}.${key}`),
  );
  const settings = [...SETTINGS, ...off].flatMap((setting) => ['-c', setting]);
  const make =
    (cwd: string, extraEnv = {}): Git =>
    (args, input) =>
      run(cwd, [...settings, ...args], extraEnv, input);
  return Object.assign(make, { filters });
}

/** From git's bytes to text, and back. */
export function decode(text: string): string {
  return Buffer.from(text, 'latin1').toString();
}

export function encode(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** The entries of a `-z` listing, and the input that lists these. */
export function entriesIn(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

export function listOf(entries: string[]): string {
  return entries.map((entry) => `${entry}\0`).join('');
}

function run(root: string, args: string[], extraEnv: Record<string, string>, input = ''): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => NEEDED_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), ...extraEnv };
  const options = { cwd: root, env, maxBuffer: Number.POSITIVE_INFINITY, timeout: TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile('git', args, { ...options, encoding: 'latin1' }, (error, stdout, stderr) =>
      error ? reject(new GitError(decode(stderr).trim() || error.message, error.code, stdout)) : resolve(stdout),
    );
    child.stdin?.on('error', () => {}).end(input, 'latin1');
  });
}

async function settingsIn(folder: string, pattern: string): Promise<[key: string, value: string][]> {
  const listed = decode(await run(folder, ['config', '-z', '--get-regexp', pattern], {}).catch(() => ''));
  return entriesIn(listed).map((entry) => entry.split('\n', 2) as [string, string]);
}

/** `name` and `email`, as far as they are set. */
export async function identityIn(folder: string): Promise<[key: string, value: string][]> {
  return (await settingsIn(folder, '^user\\.(name|email)$')).map(([key, value = '']) => [
    key.slice('user.'.length),
    value,
  ]);
}

export async function originOf(folder: string): Promise<string | undefined> {
  return (await settingsIn(folder, '^remote\\.origin\\.url$'))[0]?.[1];
}

/** Repeating it is harmless. With no remote to fetch them from, Git LFS files stay pointers. */
export async function createBare(gitDir: string, format = 'sha1'): Promise<void> {
  await run(dirname(gitDir), ['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, gitDir], {});
  await run(gitDir, ['config', 'lfs.fetchexclude', '*'], { GIT_DIR: gitDir });
}
