import { without } from '../model/merge.js';
import { capture } from '../os/capture.js';
import { findExecutable } from '../os/executable.js';

const ENTERPRISE_TOKENS = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

export function findGh(): string | undefined {
  return findExecutable('gh', process.env);
}

/** gh would hand an enterprise token to any host, and older ones a codespace's too. Only GH_HOST may have those. */
export function environmentFor(host: string | undefined): NodeJS.ProcessEnv {
  const isChosen = host !== undefined && host === process.env.GH_HOST?.toLowerCase();
  return isChosen ? process.env : without(process.env, [...ENTERPRISE_TOKENS, 'CODESPACES']);
}

/** The token of `gh auth login`, so that it can be kept out of what is pushed. */
export async function storedToken(host: string): Promise<string | undefined> {
  const gh = findGh();
  const env = without(process.env, ['GH_TOKEN', 'GITHUB_TOKEN', ...ENTERPRISE_TOKENS]);
  const answer = gh ? await capture([gh, 'auth', 'token', `--hostname=${host}`], { env }) : undefined;
  return answer?.ok ? answer.stdout.trim() : undefined;
}

/** The server behind an SSH host, which may be an alias in the user's config. */
export async function hostBehind(alias: string): Promise<string> {
  const shown = await capture(['ssh', '-G', '--', alias]).catch(() => undefined);
  return (/^hostname ([\w.-]+)$/m.exec(shown?.stdout ?? '')?.[1] ?? alias).replace(/^ssh\.(?=github\.com$)/, '');
}
