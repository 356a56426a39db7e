// Git as it talks to a remote: with the user's own credentials, and never a question.
import { messageOf } from '../model/error.js';
import type { Remote } from '../model/remote.js';
import { oneLine, shellQuote } from '../model/text.js';
import { capture } from '../os/capture.js';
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

/** Rejects with git's own words. `args` come before the URL, and `refs` after it. */
export async function talkTo(remote: Remote, gitDir: string, args: string[], refs: string[]): Promise<string> {
  const gh = findGh();
  // After the user's own helpers.
  const settings = [...SETTINGS, ...(gh ? [`credential.helper=!${shellQuote(gh)} auth git-credential`] : [])];
  const inherited = Object.entries(environmentFor(remote.hosted?.host)).filter(([name]) => !MISLEADING.test(name));
  const command = ['git', `--git-dir=${gitDir}`, ...settings.flatMap((setting) => ['-c', setting]), ...args];
  const { ok, stdout, stderr } = await capture([...command, '--', remote.url, ...refs], {
    env: { ...Object.fromEntries(inherited), ...QUIET },
    cwd: gitDir,
    timeoutMs: PATIENCE_MS,
  }).catch((error) => ({ ok: false, stdout: '', stderr: messageOf(error) }));
  if (!ok) throw new Error(oneLine(stderr, 800));
  return stdout;
}
