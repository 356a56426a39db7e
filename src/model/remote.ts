import { SubagentError } from './error.js';

/** A repository on GitHub, or on a server that has its API. */
export interface Hosted {
  host: string;
  /** OWNER/NAME. */
  name: string;
}

export interface Remote {
  url: string;
  /** Left out where the URL does not end in an owner and a name. */
  hosted?: Hosted;
}

export interface Issue {
  number: number;
  title: string;
}

const NAME = /^\w[\w.-]*\/(?!\.\.?$)[\w.][\w.-]*$/;
const HOST = '[A-Za-z0-9][\\w.-]*';
const URL_FORM = new RegExp(`^(https?|ssh|git)://(?:([^@/]*)@)?(${HOST})(:\\d+)?/[^?#]+$`, 'i');
const SCP_FORM = new RegExp(`^(?:\\w[\\w.-]*@)?(${HOST}\\w):(?![:-]|//)[^@]+$`);

/** OWNER/NAME or a URL. A path must be absolute by now. Nothing that git could take for a flag or a helper passes. */
export function parseRemote(typed: string, defaultHost: string): Remote {
  const short = typed.replace(/\.git$/, '');
  if (NAME.test(short)) {
    // As for gh, this one host is plain HTTP.
    const scheme = defaultHost === 'github.localhost' ? 'http' : 'https';
    return { url: `${scheme}://${defaultHost}/${short}.git`, hosted: { host: defaultHost, name: short } };
  }
  const [, scheme = '', user, urlHost] = URL_FORM.exec(typed) ?? [];
  // The URL is stored with the task, and so is not repeated here either.
  if (user !== undefined && (/^http/i.test(scheme) || !/^\w[\w.-]*$/.test(user)))
    throw new SubagentError('invalid_usage', '--repo has a login in its URL', 'Leave it out, and run: gh auth login');
  const isLocal = /^(file:\/\/)?\/|^[A-Za-z]:[\\/]/.test(typed);
  const host = isLocal ? defaultHost : (urlHost ?? SCP_FORM.exec(typed)?.[1]);
  if (!host || /\p{Cc}/u.test(typed) || (!isLocal && /\s/.test(typed)))
    throw new SubagentError('invalid_usage', '--repo is neither OWNER/NAME nor a git URL', 'Correct --repo');
  const name = typed
    .replace(/(\.git)?\/*$/, '')
    .split(/[/:\\]/)
    .slice(-2)
    .join('/');
  return { url: typed, hosted: NAME.test(name) ? { host: host.toLowerCase(), name } : undefined };
}

/** Each worktree of a remote repository has a branch of its own, there and here. */
export function branchOf(key: string): string {
  return `subagent/${key}`;
}
