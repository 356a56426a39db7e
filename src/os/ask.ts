// For an agent CLI, which on Windows may be a .cmd file that only execa can start.
import { execa } from 'execa';

const PATIENCE_MS = 30_000;

/** What a command prints, or `undefined` if it fails. */
export async function ask(
  [file = '', ...args]: string[],
  env: NodeJS.ProcessEnv,
  cwd?: string,
): Promise<string | undefined> {
  const { stdout, failed } = await execa(file, args, {
    env,
    cwd,
    extendEnv: false,
    stdin: 'ignore',
    timeout: PATIENCE_MS,
    reject: false,
  });
  return failed ? undefined : stdout;
}

export async function askVersion(command: string[], env: NodeJS.ProcessEnv, cwd?: string): Promise<string | undefined> {
  return /\d+\.\d+\.\d+([+-][\w.]*\w)?/.exec((await ask([...command, '--version'], env, cwd)) ?? '')?.[0];
}
