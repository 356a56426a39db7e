import { execFile } from 'node:child_process';

const TIMEOUT_MS = 120_000;

/** No credentials, and none of the variables by which a git hook would point us at another repository. */
const NEEDED_VARIABLE =
  /^(PATH|PATHEXT|HOME|USERPROFILE|HOMEDRIVE|HOMEPATH|SYSTEMROOT|XDG_CONFIG_HOME|SUDO_UID|DEVELOPER_DIR|GIT_(CONFIG\w*|EXEC_PATH))$/i;

const SETTINGS = ['core.fsmonitor=false', 'core.splitIndex=false', 'core.hooksPath=/dev/null', 'core.safecrlf=false'];

/** Input and output are latin1, which keeps the bytes of a file name whatever its encoding. */
export type Git = (args: string[], input?: string) => Promise<string>;

/** Git that runs none of the repository's hooks or filters: those may be scripts that a worker has just edited. */
export async function inertGit(root: string, extraEnv: Record<string, string>): Promise<Git> {
  const keys = (await run(root, ['config', '--list', '--name-only', '-z'], {})).split('\0');
  const filters = new Set(
    keys.flatMap((key) => /^filter\..*(?=\.\w+$)/s.exec(Buffer.from(key, 'latin1').toString())?.[0] ?? []),
  );
  if ([...filters].some((name) => /[=\ufffd]/.test(name)))
    throw new Error('a filter has a name that cannot be turned off');
  const off = [...filters].flatMap((name) => [`${name}.clean=`, `${name}.process=`, `${name}.required=false`]);
  const settings = [...SETTINGS, ...off].flatMap((setting) => ['-c', setting]);
  return (args, input) => run(root, [...settings, ...args], extraEnv, input);
}

function run(root: string, args: string[], extraEnv: Record<string, string>, input = ''): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => NEEDED_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), ...extraEnv };
  const options = { cwd: root, env, maxBuffer: Number.POSITIVE_INFINITY, timeout: TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile('git', args, { ...options, encoding: 'latin1' }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr || error.message)) : resolve(stdout),
    );
    child.stdin?.on('error', () => {}).end(input, 'latin1');
  });
}
