import type { Cause, Failure } from '../model/failure.js';
import { oneLine } from '../model/text.js';
import { parseResetTime } from './reset-time.js';

export interface Rule {
  cause: Cause;
  pattern: RegExp;
  sample: string;
  transient?: true;
}

const MAX_DETAIL_CHARS = 600;

/** Wordings that say more than their HTTP status does: a spent balance comes as 400, 401, 402 or 429. In order. */
export const TELLING_RULES: Rule[] = [
  {
    cause: 'auth',
    pattern: /another .{0,30}process is refreshing/i,
    sample: 'Failed to refresh OAuth token: another Claude Code process is refreshing it',
    transient: true,
  },
  { cause: 'exit', pattern: /database (table )?is locked|SQLITE_BUSY/i, sample: 'database is locked', transient: true },
  {
    cause: 'rate_limit',
    pattern: /not your usage limit|rate quota|concurren(t|cy)|\bper[ -](second|minute|min)\b|PerMinute|\b[RT]PM\b/i,
    sample: 'Server is temporarily limiting requests (not your usage limit)',
  },
  {
    cause: 'billing',
    pattern:
      /spend(ing)? (cap|limit)|out of (extra usage|(usage )?credits)|credit balance|no credits|balance is (insufficient|too low)|budget (has been )?exceeded|key limit exceeded|upgrade to plus to use/i,
    sample: "You've hit your monthly spend limit",
  },
  {
    cause: 'usage_limit',
    pattern:
      /(hit|reached|exceeded) your (?!rate).{0,40}limit|\bper[ -]day\b|\b[RT]PD\b|usage[ _]?limit|(session|daily|weekly|monthly|\d+-hour) limit (reached|exceeded|exhausted)/i,
    sample: 'You’ve hit your usage limit. Upgrade to Pro, purchase more credits or try again at 2:42 PM.',
  },
  {
    cause: 'billing',
    pattern:
      /insufficient[ _](quota|balance|credits?|funds)|quota exceeded|exceeded your .{0,20}quota|billing (details|hard limit)|payment required|upgrade to plus/i,
    sample: 'Quota exceeded. Check your plan and billing details.',
  },
  {
    cause: 'session',
    pattern:
      /no (conversation|rollout|saved session) found|(session|thread) not found|session id .{0,60}already in use/i,
    sample: 'thread/resume failed: no rollout found for thread id 1111',
  },
  {
    cause: 'exit',
    pattern: /already has an active writer/i,
    sample: 'thread 1111 already has an active writer',
    transient: true,
  },
  {
    cause: 'model',
    pattern:
      /model[ _]?not[ _]?found|(unknown|invalid|unsupported|unrecognized)[ _]model|\bmodel\b.{0,100}(does not exist|not exist|not found|is not available)|(?<!(this|the) )model is not supported|access to model/i,
    sample: 'The model `nope-1` does not exist or you do not have access to it.',
  },
  {
    cause: 'auth',
    pattern: /api[ _-]?key (is )?(not valid|invalid|expired)|(invalid|incorrect)[ _](x-)?api[ _-]?key/i,
    sample: 'API key not valid. Please pass a valid API key.',
  },
];

/** Wordings that count only where there is no status. In order. */
export const FALLBACK_RULES: Rule[] = [
  {
    cause: 'auth',
    pattern:
      /not logged in|log ?in (again|expired|required)|sign in again|(token|session) (has )?(expired|revoked|could not be refreshed)|unauthori[sz]ed|authentication[ _](failed|required|error)|missing (environment variable|api key)/i,
    sample: 'Your access token could not be refreshed. Please log out and sign in again.',
  },
  { cause: 'rate_limit', pattern: /rate[ _-]?limit|too many requests/i, sample: 'Rate limit reached for requests' },
  {
    cause: 'server',
    pattern:
      /high demand|at capacity|overloaded|server (had an )?error|service unavailable|bad gateway|error occurred while processing/i,
    sample: 'We’re currently experiencing high demand, which may cause temporary errors.',
  },
  {
    cause: 'network',
    pattern:
      /ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(NET|HOST)UNREACH|connection (failed|refused|reset|error|closed)|(cannot|unable to) connect|waiting for network|error sending request|fetch failed|stream disconnected|request timed out|certificate/i,
    sample: 'Connection failed: error sending request',
  },
];

const STATUS_IN_TEXT =
  /\b(?:status(?: code)?|HTTP(?: error)?|API Error|failed):? \(?([45]\d\d)\b|\b([45]\d\d) (?:Unauthorized|Forbidden)/i;

function causeOfStatus(status: number | undefined): Cause | undefined {
  if (status === undefined) return undefined;
  if (status >= 500) return 'server';
  const causes: Record<number, Cause> = {
    401: 'auth',
    402: 'billing',
    403: 'auth',
    404: 'model',
    407: 'network',
    408: 'network',
    429: 'rate_limit',
  };
  return causes[status];
}

export interface Evidence {
  /** The text of one of the CLI's own errors. Never the model's words or a tool's output. */
  text: string;
  status?: number;
  /** What the CLI's typed fields say. */
  typed?: Cause;
  now: number;
}

/** The cause is `exit` where nothing more is known. */
export function classify({ text, status, typed, now }: Evidence): Failure {
  const words = text.slice(0, 4000);
  const inText = STATUS_IN_TEXT.exec(words);
  const byStatus = causeOfStatus(status ?? (inText ? Number(inText[1] ?? inText[2]) : undefined));
  // A failing server may mention anything, and is worth the CLI's retries.
  const telling = byStatus === 'server' ? undefined : TELLING_RULES.find(({ pattern }) => pattern.test(words));
  const cause =
    typed ?? telling?.cause ?? byStatus ?? FALLBACK_RULES.find(({ pattern }) => pattern.test(words))?.cause ?? 'exit';
  const mayReset = cause === 'usage_limit' || cause === 'billing' || cause === 'rate_limit';
  return {
    cause,
    detail: oneLine(text, MAX_DETAIL_CHARS),
    reset_at: mayReset ? parseResetTime(words, now) : undefined,
    transient: telling?.transient,
  };
}

/** How argument parsers (commander, clap, yargs) refuse a command line. */
const REFUSED_ARGUMENTS =
  /^(error: )?(unknown|unexpected|unrecognized) (option|argument|subcommand|command|flag)|^error: (invalid value|option .* is invalid)/im;

/** For a CLI that ended before the model answered, and said why on stderr alone. */
export function classifyStderr(text: string, now: number): Failure {
  return classify({ text, typed: REFUSED_ARGUMENTS.test(text) ? 'incompatible' : undefined, now });
}
