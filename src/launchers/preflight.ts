// Whether this machine can give an isolation, found out before anything is stored.
import { join } from 'node:path';
import type { Setup } from '../config/load.js';
import type { Config } from '../config/schema.js';
import { SubagentError } from '../model/error.js';
import type { Container } from '../model/isolation.js';
import { flagOf } from '../model/option.js';
import type { AgentOptions } from '../model/options.js';
import { oneLine, shellQuote } from '../model/text.js';
import { capture } from '../os/capture.js';
import { findExecutable } from '../os/executable.js';
import { ownFile } from '../os/own-command.js';
import { isWindows, userIds } from '../os/platform.js';
import { isPodman } from './container.js';

const DEFAULTS = { image: 'subagent-cli-agents', memory: '4g' };

function requireTool(names: string[], option: string, action: string): string {
  const path = names.map((name) => findExecutable(name, process.env)).find(Boolean);
  if (path) return path;
  throw new SubagentError('unsupported', `${option} needs ${names.join(' or ')}, which is not on PATH`, action);
}

const NEEDS = { image: 'docker', container_name: 'docker', screen_name: 'screen' } as const;

/** Each command has a setup of its own, and a plan may have thousands of tasks. */
const checked = new WeakMap<Setup, Map<string, Promise<Container>>>();

/** Returns how its containers are made, if it has any. */
export async function checkIsolation(
  options: AgentOptions,
  setup: Setup,
  isDry: boolean | undefined,
): Promise<Container | undefined> {
  const { isolation = 'none', image } = options;
  for (const [key, needed] of Object.entries(NEEDS)) {
    if (key in options && isolation !== needed)
      throw new SubagentError(
        'invalid_usage',
        `${flagOf(key)} needs --isolation ${needed}`,
        `Add that, or leave ${flagOf(key)} out`,
      );
  }
  if (isolation === 'none') return undefined;
  if (isWindows) throw new SubagentError('unsupported', '--isolation needs Linux or macOS', 'Use WSL, or leave it out');
  if (isolation === 'screen' && !isDry)
    requireTool(
      ['screen'],
      '--isolation screen',
      'Install GNU screen, or follow the task with `subagent-cli logs --follow`',
    );
  if (isolation !== 'docker') return undefined;
  const config: Config['docker'] = Object.assign({}, ...setup.sources.map((source) => source.config.docker));
  const settings = { ...DEFAULTS, ...config, ...(image && { image }) };
  if (isDry) return { engine: 'docker', ...settings };
  return checked.getOrInsert(setup, new Map()).getOrInsertComputed(settings.image, () => checkEngine(settings));
}

async function checkEngine({
  engine: chosen,
  ...settings
}: Omit<Container, 'engine'> & { engine?: string }): Promise<Container> {
  const engine = requireTool(
    chosen ? [chosen] : ['docker', 'podman'],
    '--isolation docker',
    'Install Docker or Podman',
  );
  const mayBeRootless = !isPodman(engine) && userIds()[0] !== 0;
  const [image, info] = await Promise.all([
    capture([engine, 'image', 'inspect', '--format={{.Id}}', settings.image]),
    mayBeRootless ? capture([engine, 'info', '--format={{.SecurityOptions}}']) : undefined,
  ]);
  // Podman may be installed as `docker` too, and needs other flags. Only its ids have no `sha256:`.
  const podman = !isPodman(engine) && /^[\da-f]{64}$/m.test(image.stdout) && findExecutable('podman', process.env);
  if (podman) return { ...settings, engine: podman };
  if (image.ok) return { ...settings, engine, is_rootless: info?.stdout.includes('name=rootless') || undefined };
  if (!/no such image|image not known|failed to find image/i.test(image.stderr))
    throw new SubagentError(
      'unsupported',
      `The container engine does not answer: ${oneLine(image.stderr, 400)}`,
      'Start it, and check that you may use it',
    );
  const build = `${shellQuote(engine)} build --tag ${DEFAULTS.image} ${shellQuote(join(ownFile(), '../../docker'))}`;
  const action =
    settings.image === DEFAULTS.image
      ? `Build it: ${build}`
      : `Build or pull it: ${shellQuote(engine)} pull ${settings.image}`;
  throw new SubagentError('unsupported', `There is no image ${settings.image} on this machine`, action);
}
