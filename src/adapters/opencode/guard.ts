// This runs inside OpenCode, as a plugin. `guard` gets there as source text, so it may use only its parameters.
//
// OpenCode's own rules cannot hold `edit`: they do not see a redirection that has no command, a symbolic link, or where
// a patch moves a file. The plugin sees every call, a sub-agent's too, and leaves the user's deny rules in force.
import type { Disk, isAllowedCommand, writableTarget } from '../call-rules.js';
import type { Json } from '../json.js';
import type { SIGNS } from './signs.js';

export interface Policy {
  cwd: string;
  agent: string;
  signs: typeof SIGNS;
  /** Left out if every tool is. */
  offered?: string[];
  /** Left out under `full`. */
  limits?: {
    /** Tools that may be called with any input. */
    granted: string[];
    writingTools: string[];
    /** The folders that the agent may look into and, if it has writing tools, change. */
    folders: string[];
    commands: string[];
    exactCommands: string[];
  };
}

export interface Kit {
  /** The folder of the session. */
  directory: string;
  disk: Disk;
  isAllowedCommand: typeof isAllowedCommand;
  writableTarget: typeof writableTarget;
  /** The user's own OPENCODE_CONFIG_CONTENT. */
  inlineConfig: string;
  /** Takes the variables that were set for OpenCode's start alone out of its environment. */
  unsetVariables(): void;
  log(line: string): void;
}

type Permission = Record<string, string | Record<string, string>>;

interface Config {
  default_agent?: string;
  permission?: Permission;
  agent?: Record<string, { permission?: Permission; disable?: boolean }>;
}

interface BusEvent {
  type: string;
  properties: { sessionID?: string; status?: { type: string; message?: string; next?: number } };
}

export interface Hooks {
  config(config: Config): Promise<void>;
  event(input: { event: BusEvent }): Promise<void>;
  'chat.message'(): Promise<void>;
  'shell.env'(call: unknown, output: { env: Record<string, string> }): Promise<void>;
  'tool.execute.before'(call: { tool: string }, input: { args: Json }): Promise<void>;
}

export function guard({ cwd, agent, signs, offered, limits }: Policy, kit: Kit): Hooks {
  const lists = (names: string[], tool: string): boolean =>
    names.some((name) => (name.endsWith('*') ? tool.startsWith(name.slice(0, -1)) : tool === name));

  const mayWrite = (file: string, folders: string[]): boolean => {
    const target = kit.writableTarget(file, kit.directory, folders, kit.disk);
    // OpenCode's own config can name commands, which a follow-up would run.
    const isConfig = /(^|[\\/])(\.opencode([\\/]|$)|opencode\.jsonc?$)/i;
    return target !== undefined && !isConfig.test(target) && !isConfig.test(file);
  };

  const filesOf = ({ filePath, patchText }: Json): string[] => {
    const headers = String(patchText ?? '').matchAll(/\*\*\* (?:(?:Add|Update|Delete) File|Move to):([^\n]*)/g);
    return [...(filePath === undefined ? [] : [String(filePath)]), ...[...headers].map(([, file = '']) => file.trim())];
  };

  const objection = (tool: string, args: Json): string | undefined => {
    // This one only tells the model that it has called a tool that is not there.
    if (tool === 'invalid') return undefined;
    if (offered && !lists(offered, tool)) return 'this tool is not offered';
    if (!limits || lists(limits.granted, tool)) return undefined;
    if (limits.writingTools.includes(tool)) {
      const files = filesOf(args);
      const isInside = files.length > 0 && files.every((file) => mayWrite(file, limits.folders));
      return isInside ? undefined : "only the workspace may be changed, and neither .git nor OpenCode's config";
    }
    if (tool !== 'bash') return 'this tool is not allowed';
    const command = String(args.command).trim();
    if (!limits.exactCommands.includes(command) && !kit.isAllowedCommand(command, limits.commands)) {
      return 'only the allowed commands may run, each on its own and with plain arguments';
    }
    const isInside = !args.workdir || kit.writableTarget(String(args.workdir), kit.directory, limits.folders, kit.disk);
    return isInside ? undefined : 'commands may run only in the workspace';
  };

  /** Nobody is there to be asked, and `objection` has already judged these calls. */
  const withoutQuestions = (permission: Permission, granted: string[]): Permission => {
    const entries = Object.entries(permission).flatMap(([name, rule]): [string, Permission[string]][] => {
      if (name === 'read' || !lists(['edit', 'bash', ...granted], name === '*' ? 'edit' : name)) return [[name, rule]];
      if (typeof rule === 'string') return rule === 'ask' ? [] : [[name, rule]];
      return [[name, Object.fromEntries(Object.entries(rule).filter(([, action]) => action !== 'ask'))]];
    });
    return Object.fromEntries(entries);
  };

  const withFolders = (rule: Permission[string] = {}, folders: string[]): Record<string, string> => {
    const own = Object.entries(typeof rule === 'string' ? { '*': rule } : rule);
    const isKept = ([pattern, action]: [string, string]): boolean => pattern !== '*' && action === 'deny';
    const opened = folders.map((folder) => [kit.disk.path.join(folder, '*'), 'allow']);
    // The last rule that matches wins.
    return Object.fromEntries([...own.filter((entry) => !isKept(entry)), ...opened, ...own.filter(isKept)]);
  };

  return {
    async config(config) {
      // OpenCode would go on in the session's own folder, print nothing and never exit.
      const isHere = kit.disk.realpath(kit.directory) === kit.disk.realpath(cwd);
      config.default_agent = isHere ? agent : signs.elsewhere;
      const { disable, ...own } = config.agent?.[agent] ?? {};
      if (disable && isHere && config.agent) {
        config.agent[agent] = own;
        // An empty entry would make an agent of a name that is unknown.
        if (Object.values(own).every((value) => JSON.stringify(value) === '{}')) delete config.agent[agent];
      }
      if (limits) {
        for (const holder of [config, ...Object.values(config.agent ?? {})]) {
          const permission = withoutQuestions(holder.permission ?? {}, limits.granted);
          if (holder === config || permission.external_directory) {
            permission.external_directory = withFolders(permission.external_directory, limits.folders);
          }
          holder.permission = permission;
        }
      }
    },
    async event({ event: { type, properties } }) {
      const { status, sessionID } = properties;
      if (type === 'session.idle') kit.log(signs.idle + sessionID);
      if (type !== 'session.status' || status?.type !== 'retry') return;
      kit.log(signs.wait + JSON.stringify({ until: status.next, message: status.message?.slice(0, 400) }));
    },
    async 'chat.message'() {
      kit.unsetVariables();
    },
    // A command may start another OpenCode, for which this run's config is not meant.
    async 'shell.env'(_, { env }) {
      env.OPENCODE_CONFIG_CONTENT = kit.inlineConfig;
    },
    async 'tool.execute.before'({ tool }, { args }) {
      const reason = objection(tool, args);
      if (reason) throw new Error(signs.refusal + reason);
    },
  };
}
