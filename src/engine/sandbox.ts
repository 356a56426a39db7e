// No variable says that a command is in its host's sandbox, so each thing that a task needs is probed.
import { HOSTS, type Host } from '../adapters/hosts.js';
import { hasCode, messageOf, SubagentError } from '../model/error.js';
import { deniesNetwork, deniesWriting, initCommand, isDenial } from '../os/confinement.js';
import { exists } from '../os/process-table.js';
import { stateHome } from '../store/paths.js';
import { ownDepth } from './nesting.js';

const hosts: Host[] = Object.values(HOSTS);

function isSet(name: string): boolean {
  return Boolean(process.env[name]);
}

function confiningHost(): Host | undefined {
  const init = initCommand();
  return hosts.find((host) => host.endsWithCommand?.(init, process.env, exists));
}

function callingHost(): Host | undefined {
  return hosts.find(({ markers }) => markers.some(isSet));
}

/** The refusal for starting a process here, if it could not do its work. */
export async function findSandbox(): Promise<SubagentError | undefined> {
  const confining = confiningHost();
  if (confining) return sandboxed(confining, 'a worker would be killed when the command ends');
  const host = callingHost();
  if (host && deniesWriting(stateHome())) return sandboxed(host, `the state folder ${stateHome()} is read-only`);
  const isOffline = host?.offlineHints?.some(isSet) && (await deniesNetwork());
  return host && isOffline ? sandboxed(host, 'a worker would have no network') : undefined;
}

export async function checkSandbox(): Promise<void> {
  const refusal = await findSandbox();
  if (refusal) throw refusal;
}

/** For a write that was denied to a command which starts nothing, and so did not probe. */
export function asSandboxError(thrown: unknown): SubagentError | undefined {
  // A sandbox may also put a file in the place of a folder that it guards.
  const isGuarded = isDenial(thrown) || hasCode(thrown, 'ENOTDIR', 'EBUSY');
  const host = (isGuarded && confiningHost()) || (isDenial(thrown) ? callingHost() : undefined);
  return host && sandboxed(host, `it cannot write (${messageOf(thrown)})`);
}

function sandboxed({ title, approval }: Host, problem: string): SubagentError {
  const ask = approval
    ? `Ask the user to approve this one command: run it again ${approval}. If that is refused, the user can run it in a terminal`
    : 'Ask the user to run this command in a terminal';
  return new SubagentError(
    'sandboxed',
    `This command is in the sandbox of ${title}, where ${problem}`,
    ownDepth() > 0 ? 'You are a worker, and nobody can approve it: do this work yourself' : ask,
  );
}
