// A task's programs, each in the home and the container that its isolation gives it.
import { join } from 'node:path';
import type { Adapter } from '../adapters/adapter.js';
import {
  folderVariables,
  githubFiles,
  HOME_VARIABLES,
  type LoginFile,
  loginFiles,
  storedVariables,
  usesVariable,
} from '../adapters/logins.js';
import { inContainer, type Program } from '../launchers/container.js';
import { furnishHome, relayTokens, settleHome } from '../launchers/home.js';
import { furnishGit, type Mount, type OwnWorktree, workspaceMounts } from '../launchers/mounts.js';
import { nameFor } from '../model/isolation.js';
import { without } from '../model/merge.js';
import { isWithin } from '../model/path.js';
import type { Request } from '../model/request.js';
import { isCommand, requestFor } from '../model/step.js';
import type { Step, Task } from '../model/task.js';
import { threadOf } from '../model/team.js';
import { bestEffort, makeFolder, readText } from '../os/files.js';
import { KEYCHAIN_FOLDERS } from '../os/platform.js';
import { privateHome } from '../store/paths.js';
import { readWorkspace } from '../store/workspaces.js';
import { checkoutOf, containersGit } from '../workspace/worktree.js';
import { surroundingsOf, visibleEnvironment } from './surroundings.js';

/** Of the caller's variables, every program in a container gets these. */
const COMMON_VARIABLES = /^(TZ|(HTTPS?|NO|ALL)_PROXY)$/i;
const RELAY_MS = 1000;

export interface Enclosure {
  /** What becomes of the environment that the program would otherwise inherit. */
  narrow(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  /** The variables that it is given, where these are not just `given`. */
  set?: Record<string, string>;
  /** `inputs` are the files that it must be able to read. */
  wrap(program: Program, inputs?: string[]): Program;
}

export interface Occasion {
  /** As it is launched: the agent's, or the reviewer's. */
  request: Request;
  /** Left out for a setup or a check, which gets no login. */
  adapter?: Adapter;
  given: Record<string, string>;
  marker: string;
  /** A folder of this launch's own, of which the program sees `scratch`. */
  folder: string;
  isDry?: boolean;
}

/** Follow-ups share it, as their sessions are there. Each CLI and each member has its own, so that none sees another's login. */
function homeOf(task: Task, user: Request | undefined): string {
  const name = user && [user.custom ? 'custom' : user.cli, task.team?.member ?? []].flat().join('-');
  return privateHome(threadOf(task), name ?? 'checks');
}

export async function enclose(
  task: Task,
  { request, adapter, given, marker, folder, isDry }: Occasion,
): Promise<Enclosure> {
  const { container } = request;
  const home = homeOf(task, adapter && request);
  const user = surroundingsOf(request.cwd, adapter ? visibleEnvironment(adapter, request, given) : process.env);
  const keychains = container
    ? []
    : KEYCHAIN_FOLDERS.map((name) => ({ name, source: join(user.home, name), isRenewed: false }));
  const wanted: LoginFile[] = adapter
    ? [...loginFiles(request, user), ...keychains, ...(request.access === 'full' ? githubFiles(user) : [])]
    : [];
  const links = isDry ? [] : await furnishHome(home, wanted, request.cwd);
  const isUsed = adapter && usesVariable(request, adapter, user);
  const passes = ([name]: [string, unknown]): boolean =>
    !container || COMMON_VARIABLES.test(name) || isUsed?.(name) === true;
  const [scratch, own] = [join(folder, 'scratch'), container && ownWorktree(task)];
  if (container && !isDry) makeFolder(scratch);
  if (own && !isDry) furnishGit(own);
  // The setup of a task that may only read has a worktree to write in.
  const workspace = container
    ? await workspaceMounts(adapter || !own ? request : { ...request, access: 'edit' }, own)
    : [];
  const fixed = { ...(container && { TMPDIR: '/tmp', LANG: 'C.UTF-8' }), HOME: home };
  // What moves the agent's own folder has shown where its login is, and must now give way to the home.
  const set = {
    ...(adapter && storedVariables(request, adapter, user)),
    ...fixed,
    ...without(given, ['HOME', ...folderVariables(request)]),
  };
  return {
    narrow: (env) => ({ ...without(Object.fromEntries(Object.entries(env).filter(passes)), HOME_VARIABLES), ...set }),
    set,
    wrap(program, inputs = []) {
      if (!container) return program;
      const folders = [own?.root ?? request.cwd, ...(request.options.add_dir ?? [])];
      const mounts: Mount[] = [
        ...inputs.filter((path) => !folders.some((one) => isWithin(one, path))).map((source) => ({ source })),
        ...workspace,
        ...[home, scratch].map((source) => ({ source, isWritable: true })),
        ...links.map(({ source, isRenewed }) => ({ source, isWritable: isRenewed })),
      ];
      return inContainer(program, container, { name: nameFor(task, request.options.container_name), marker, mounts });
    },
  };
}

function ownWorktree({ worktree }: Task): OwnWorktree | undefined {
  if (!worktree) return undefined;
  const checkout = checkoutOf(worktree);
  const head = bestEffort(() => readWorkspace(worktree.key))?.start ?? readText(join(checkout.gitDir, 'HEAD'))?.trim();
  return { ...checkout, commonDir: worktree.common_dir, head: head ?? '', folder: containersGit(worktree.key) };
}

/** While the agent runs, a token that it renews must soon reach the user and the other tasks. Returns how to stop. */
export function relayLogin(task: Task, step: Step | undefined): (() => void) | undefined {
  if (isCommand(step)) return undefined;
  const timer = setInterval(() => bestEffort(() => relayTokens(homeOf(task, requestFor(task, step)))), RELAY_MS);
  return () => clearInterval(timer);
}

/** Call when the task's agent or reviewer has ended. */
export function releaseLogin(task: Task, request: Request): void {
  settleHome(homeOf(task, request));
}
