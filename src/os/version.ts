import { execa } from 'execa';

export async function versionOf(executable: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const options = { env, extendEnv: false, stdin: 'ignore', timeout: 5000, reject: false } as const;
  const { stdout } = await execa(executable, ['--version'], options);
  return /\d+\.\d+\.\d+(?:[\w.-]*\w)?/.exec(stdout ?? '')?.[0];
}
