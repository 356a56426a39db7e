import type { Hook, HookEvent } from '../config/hook-shape.js';
import { hasVeto, loadSetup, otherRootOf, type Source } from '../config/load.js';
import type { Request } from '../model/request.js';

export interface PlacedHook {
  hook: Hook;
  /** Where its command runs. */
  base: string;
}

export interface Found {
  hooks: PlacedHook[];
  /** The root of a project whose `before` hook cannot be asked, as its config is no longer the trusted one. */
  lapsedIn?: string;
}

interface Configs {
  user?: Source;
  project?: Source;
  hasLapsedVeto?: boolean;
}

/** The hooks of a supervisor's tasks, as the configs are now. */
export class HooksInForce {
  private readonly lastGood = new Map<string, Configs>();

  async find(event: HookEvent, request: Request): Promise<Found> {
    const otherRoot = otherRootOf(request);
    const own = await this.configsAt(request.root);
    const other = otherRoot ? await this.configsAt(otherRoot) : {};
    const hooks = [own.user, own.project, other.project]
      .flatMap((source) => source?.config.hooks?.map((hook) => ({ hook, base: source.base })) ?? [])
      .filter(({ hook }) => hook.on?.includes(event) && (!hook.agent || hook.agent.includes(request.agent)));
    if (own.hasLapsedVeto) return { hooks, lapsedIn: request.root };
    return { hooks, lapsedIn: other.hasLapsedVeto ? otherRoot : undefined };
  }

  /** While the user's is half edited, its last good state counts. The project's trust cannot be checked then. */
  private async configsAt(root: string): Promise<Configs> {
    const setup = await loadSetup(root).catch(() => undefined);
    if (!setup) {
      const { user, project, hasLapsedVeto } = this.lastGood.get(root) ?? {};
      return { user, hasLapsedVeto: hasLapsedVeto || (project && hasVeto(project.config)) };
    }
    const [user, project] = setup.sources;
    const configs = { user, project, hasLapsedVeto: setup.untrusted?.hasLapsedVeto };
    this.lastGood.set(root, configs);
    return configs;
  }
}
