import { availableParallelism, freemem, loadavg, totalmem } from 'node:os';
import * as z from 'zod/mini';
import { inheritedEnvironment } from '../../adapters/environment.js';
import { adapterOf, BUILT_INS } from '../../adapters/registry.js';
import { agents } from '../../api/agents.js';
import { refusalOf } from '../../api/refusal.js';
import { countsOf } from '../../api/response.js';
import { addUp } from '../../api/usage.js';
import { loadSetup, maxParallelOf, warningsOf } from '../../config/load.js';
import { AGENTS_OPTIONS, USAGE_OPTIONS } from '../../model/verb-options.js';
import { VERSION } from '../../model/version.js';
import { type Route, route } from '../route.js';
import { objectWith, USAGE } from '../schemas.js';
import type { Credential, Health } from '../shapes.js';

export const MACHINE_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/api/health',
    summary: "The server's project, how many tasks there are, and the machine's load",
    reply: objectWith('ok', 'version', 'project', 'counts', 'projects', 'machine'),
    async answer({ root, catalog }): Promise<Health> {
      const warnings: string[] = [];
      const setup = await loadSetup(root).catch((error) => void warnings.push(refusalOf(error).detail));
      warnings.push(...(setup ? warningsOf(setup) : []));
      await catalog.refresh();
      const projects = new Map<string, number>();
      for (const { row } of catalog.all) projects.set(row.project, (projects.get(row.project) ?? 0) + 1);
      return {
        ok: true,
        version: VERSION,
        project: root,
        counts: countsOf(catalog.all.map(({ row }) => row.status)),
        projects: [...projects].map(([project, tasks]) => ({ project, tasks })),
        loading: catalog.isLoading || undefined,
        max_parallel: maxParallelOf(setup ?? { sources: [] }),
        machine: { cpus: availableParallelism(), load: loadavg(), memory_bytes: totalmem(), free_bytes: freemem() },
        warnings: warnings.length > 0 ? warnings : undefined,
      };
    },
  }),
  route({
    method: 'get',
    path: '/api/agents',
    summary: 'As `agents`',
    query: { agent: AGENTS_OPTIONS.agent, models: AGENTS_OPTIONS.models },
    reply: z.array(objectWith('name', 'installed')),
    answer: async ({ query }) => (await agents([], query)).reply,
  }),
  route({
    method: 'get',
    path: '/api/credentials',
    summary: "The variables that the CLIs and the config take keys from, and whether the server's environment has each",
    reply: z.array(objectWith('name', 'set')),
    async answer({ root }): Promise<Credential[]> {
      const metered = await Promise.all(BUILT_INS.map(async (cli) => (await adapterOf({ cli })).meteredKeys));
      const named = JSON.stringify((await loadSetup(root)).sources).match(/(?<=\$\{)\w+(?=\})/g) ?? [];
      const harmless = inheritedEnvironment(process.env, [], 'read');
      const present = Object.keys(inheritedEnvironment(process.env, [], 'full')).filter((name) => !(name in harmless));
      return [...new Set([...metered.flat(), ...named, ...present, 'GH_TOKEN'])]
        .sort()
        .map((name) => ({ name, set: !!process.env[name] }));
    },
  }),
  route({
    method: 'get',
    path: '/api/usage',
    summary: 'As `usage`',
    query: USAGE_OPTIONS,
    reply: USAGE,
    async answer({ catalog, query, project }) {
      await catalog.refresh();
      await catalog.catchUp();
      const counted = catalog.all.filter((summary) => query.all_projects || summary.project === project);
      return addUp(
        counted.flatMap(({ shares }) => shares),
        query,
      );
    },
  }),
];
