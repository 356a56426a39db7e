import * as z from 'zod/mini';
import { hookSchema } from '../../config/hook-shape.js';
import { loadSetup, type Setup, type Source } from '../../config/load.js';
import { hooksWithSecrets, shownHooks } from '../../config/masks.js';
import { changeConfig, SCOPE, setInConfig, typedIn } from '../config-files.js';
import { type Route, route, type Services } from '../route.js';
import { asTyped, objectWith } from '../schemas.js';
import type { HooksReply } from '../shapes.js';
import { checkVersion, VERSION, versionOf } from '../versions.js';

const HOOKS = objectWith('user', 'versions');

async function list({ root }: Services): Promise<HooksReply> {
  const [user = [], project] = (await loadSetup(root)).sources.map((source) => shownHooks(typedIn(source).hooks ?? []));
  const versionIfAny = (hooks: unknown[] = []): string | undefined => (hooks.length > 0 ? versionOf(hooks) : undefined);
  return { user, project, versions: { user: versionIfAny(user), project: versionIfAny(project) } };
}

export const HOOK_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/api/hooks',
    summary: 'The hooks of both configs, with written-out keys and the paths of URLs masked',
    reply: HOOKS,
    answer: list,
  }),
  route({
    method: 'put',
    path: '/api/hooks',
    summary: "Replace a config's hooks. A value that is still masked stays as it was, if its hook's destination does",
    query: { ...SCOPE, ...VERSION },
    body: z.array(asTyped(hookSchema), 'takes a list of hooks'),
    reply: HOOKS,
    async answer(call) {
      const { root, query, body } = call;
      const replace = (source: Source, setup: Setup): void => {
        const saved = typedIn(source).hooks ?? [];
        checkVersion('The list of hooks', saved.length > 0 ? shownHooks(saved) : undefined, query.version);
        setInConfig(source, setup, root, ['hooks'], hooksWithSecrets(body, saved));
      };
      await changeConfig(root, () => query.scope ?? 'user', replace);
      return list(call);
    },
  }),
];
