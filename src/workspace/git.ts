import { execFile } from 'node:child_process';

const TIMEOUT_MS = 120_000;

/** Variables that a git hook sets, which would point us at another repository or index. */
const LOCATING_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES))$/;

// None of the repository's hooks or helpers run, and nothing is written beside its own index.
const SETTINGS = ['core.fsmonitor=false', 'core.splitIndex=false', 'core.hooksPath=/dev/null', 'core.safecrlf=false'];

/** Input and output are latin1, which keeps the bytes of a file name whatever its encoding. */
export function git(root: string, args: string[], extraEnv: Record<string, string>, input = ''): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), ...extraEnv };
  const options = { cwd: root, env, maxBuffer: Number.POSITIVE_INFINITY, timeout: TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
      { ...options, encoding: 'latin1' },
      (error, stdout, stderr) => (error ? reject(new Error(stderr || error.message)) : resolve(stdout)),
    );
    child.stdin?.on('error', () => {}).end(input, 'latin1');
  });
}
