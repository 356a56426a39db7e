// The CLIs as hosts: where each looks for skills, and how its sandbox shows.

export interface Host {
  title: string;
  /** It sets one of these for the commands that it runs, in a sandbox or not. */
  markers: string[];
  /** The folder that holds `skills`, under the home folder or a project's root. */
  folder: string;
  /** A variable that moves the user's `folder`. */
  folderVariable?: string;
  /** Whether its sandbox ends all our processes with this command. `init` is the command line of process 1. */
  endsWithCommand?(init: string[], env: NodeJS.ProcessEnv, isVisible: (pid: number) => boolean): boolean;
  /** With one of these set, it may be denying all network. They stay set for a command that was approved. */
  offlineHints?: string[];
  /** How its model asks the user to let one command out of the sandbox. */
  approval?: string;
}

/** All but Claude Code read this one, so a skill there is listed once however many of them it was installed for. */
const SHARED_FOLDER = '.agents';

/** One host may have started another. Codex is first, as its sandbox is on by default. */
export const HOSTS = {
  codex: {
    title: 'Codex',
    markers: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
    folder: SHARED_FOLDER,
    endsWithCommand: (init) => init.some((arg) => /(^|\/)codex-linux-sandbox$/.test(arg)),
    offlineHints: ['CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
    approval: 'with sandbox_permissions "require_escalated" and a justification',
  },
  claude: {
    title: 'Claude Code',
    markers: ['CLAUDECODE'],
    folder: '.claude',
    folderVariable: 'CLAUDE_CONFIG_DIR',
    // The same sandbox can hold the whole of Claude Code, and then lasts as long as it does.
    endsWithCommand: (_, env, isVisible) =>
      Boolean(env.SANDBOX_RUNTIME && env.CLAUDE_PID) && !isVisible(Number(env.CLAUDE_PID)),
    approval: 'with dangerouslyDisableSandbox true',
  },
  opencode: { title: 'OpenCode', markers: ['OPENCODE'], folder: SHARED_FOLDER },
  gemini: { title: 'Gemini CLI', markers: ['GEMINI_CLI'], folder: SHARED_FOLDER },
  copilot: { title: 'Copilot CLI', markers: ['COPILOT_CLI'], folder: SHARED_FOLDER },
} satisfies Record<string, Host>;

export type HostName = keyof typeof HOSTS;
