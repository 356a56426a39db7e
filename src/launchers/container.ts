import { basename } from 'node:path';
import type { Container } from '../model/isolation.js';
import { CONTAINER_LABEL } from '../os/containers.js';
import type { LaunchSpec } from '../os/launch.js';
import { userIds } from '../os/platform.js';
import { type Mount, mountArgs } from './mounts.js';

export type Program = Pick<LaunchSpec, 'command' | 'cwd' | 'env' | 'engine'>;

/** The engine's client needs the user's own of these, so the container's are spelled out. None is a secret. */
const CLIENTS_OWN =
  /^(HOME|PATH|TMPDIR|XDG_\w+|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS(_VERIFY)?)|CONTAINER_(HOST|CONNECTION))$/;

export function isPodman(engine: string): boolean {
  return basename(engine).startsWith('podman');
}

/** The same program in a container that gets all of its `env`, and nothing else of ours. */
export function inContainer(
  { command: [entry = '', ...args], cwd, env }: Program,
  { engine, image, memory, network, is_rootless }: Container,
  { name, marker, mounts }: { name: string; marker: string; mounts: Mount[] },
): Program {
  const variables = Object.entries(env).filter(([, value]) => value !== undefined);
  const [uid, gid] = userIds();
  const command = [
    ...[
      engine,
      'run',
      '--rm',
      '--interactive',
      '--pull=never',
      `--name=${name}`,
      `--label=${CONTAINER_LABEL}=${marker}`,
    ],
    // The log is ours, and the engine would keep a second copy.
    ...['--log-driver=none', '--cap-drop=ALL', '--security-opt=no-new-privileges', '--security-opt=label=disable'],
    // Podman's init is a package of its own, which may be missing. Its `rm --force` would first wait ten seconds.
    ...(isPodman(engine) ? ['--stop-timeout=0', ...(uid === 0 ? [] : ['--userns=keep-id'])] : ['--init']),
    ...[`--user=${is_rootless ? '0:0' : `${uid}:${gid}`}`, `--memory=${memory}`, `--memory-swap=${memory}`],
    ...(network ? [`--network=${network}`] : []),
    ...mountArgs(mounts),
    ...variables.flatMap(([key, value]) => ['--env', CLIENTS_OWN.test(key) ? `${key}=${value}` : key]),
    ...[`--workdir=${cwd}`, `--entrypoint=${entry}`, image, ...args],
  ];
  const values = Object.fromEntries(variables.filter(([key]) => !CLIENTS_OWN.test(key)));
  return { command, cwd, env: { ...process.env, ...values }, engine };
}
