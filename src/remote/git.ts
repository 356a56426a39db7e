// Git as it talks to a remote: with the user's own credentials, and never a question.
import { messageOf } from '../model/error.js';
import type { Remote } from '../model/remote.js';
import { oneLine, shellQuote } from '../model/text.js';
import { type Captured, capture } from '../os/capture.js';
import { environmentFor, findGh } from './gh.js';

const PATIENCE_MS = 3_600_000;
/** By these a git hook that runs us would point us at its own repository. */
const MISLEADING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX|QUARANTINE_PATH)$/;
const QUIET = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
};
const SETTINGS = ['core.hooksPath=/dev/null', 'http.lowSpeedLimit=1', 'http.lowSpeedTime=120'];
/** What git says, in any language, when no helper has a login. */
const NO_LOGIN = /terminal prompts disabled|unable to get password/;

/** Rejects with git's own words. `args` come before the URL, and `refs` after it. */
export async function talkTo(remote: Remote, gitDir: string, args: string[], refs: string[]): Promise<string> {
  const inherited = Object.entries(environmentFor(remote.hosted?.host)).filter(([name]) => !MISLEADING.test(name));
  const env = { ...Object.fromEntries(inherited), ...QUIET };
  const git = (...extra: string[]): Promise<Captured> => {
    const settings = [...SETTINGS, ...extra].flatMap((setting) => ['-c', setting]);
    const command = ['git', `--git-dir=${gitDir}`, ...settings, ...args, '--', remote.url, ...refs];
    return capture(command, { env, cwd: gitDir, timeoutMs: PATIENCE_MS }).catch((error) => ({
      ok: false,
      stdout: '',
      stderr: messageOf(error),
    }));
  };
  let answer = await git();
  const gh = !answer.ok && NO_LOGIN.test(answer.stderr) && findGh();
  // Git has every helper store a login that has worked. The empty value drops the user's, which would keep gh's token.
  if (gh) answer = await git('credential.helper=', `credential.helper=!${shellQuote(gh)} auth git-credential`);
  if (!answer.ok) throw new Error(oneLine(answer.stderr, 800));
  return answer.stdout;
}
