import { SubagentError } from './error.js';
import { jsonIn } from './structured.js';

/** A repository on GitHub, or on a server that has its API. */
export interface Hosted {
  host: string;
  /** OWNER/NAME. */
  name: string;
}

export interface Remote {
  url: string;
  /** The same however the URL is spelled. */
  id: string;
  /** Left out for a path, and where the URL names more or less than an owner and a name. */
  hosted?: Hosted;
}

/** What the step `publish` prints. */
export interface Published {
  pr_url?: string;
  detail?: string;
  action?: string;
}

export function publishedIn(output: string): Published {
  return (jsonIn(output)?.value as Published | undefined) ?? { detail: output };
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
    return parseRemote(`${scheme}://${defaultHost}/${short}.git`, defaultHost);
  }
  const [, scheme = '', user, urlHost] = URL_FORM.exec(typed) ?? [];
  // The URL is stored with the task, and so is not repeated here either.
  if (user !== undefined && (/^http/i.test(scheme) || !/^\w[\w.-]*$/.test(user)))
    throw new SubagentError('invalid_usage', '--repo has a login in its URL', 'Leave it out, and run: gh auth login');
  const isLocal = /^(file:\/\/)?\/|^[A-Za-z]:[\\/]/.test(typed);
  const host = (urlHost ?? SCP_FORM.exec(typed)?.[1])?.toLowerCase();
  if (!(isLocal || host) || /\p{Cc}/u.test(typed) || (!isLocal && /\s/.test(typed)))
    throw new SubagentError('invalid_usage', '--repo is neither OWNER/NAME nor a git URL', 'Correct --repo');
  const bare = typed.replace(/(\.git)?\/*$/, '');
  if (isLocal || !host) return { url: typed, id: bare.replace(/^file:\/\//, '') };
  const path = bare.replace(urlHost ? /^.*?\/\/[^/]*\// : /^.*?:\/?/, '');
  return {
    url: typed,
    id: `${host}/${path.toLowerCase()}`,
    hosted: NAME.test(path) ? { host, name: path } : undefined,
  };
}
