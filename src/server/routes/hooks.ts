import * as z from 'zod/mini';
import { hookSchema } from '../../config/hook-shape.js';
import { loadSetup } from '../../config/load.js';
import { hooksWithSecrets, shownHooks } from '../../config/masks.js';
import { changeConfig, SCOPE, setInConfig, typedIn } from '../config-files.js';
import { type Route, route, type Services } from '../route.js';
import { asTyped, objectWith } from '../schemas.js';
import type { HooksReply } from '../shapes.js';

const HOOKS = objectWith('user');

async function list({ root }: Services): Promise<HooksReply> {
  const [user = [], project] = (await loadSetup(root)).sources.map((source) => shownHooks(typedIn(source).hooks ?? []));
  return { user, project };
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
    query: SCOPE,
    body: z.array(asTyped(hookSchema), 'takes a list of hooks'),
    reply: HOOKS,
    async answer(call) {
      const { root, query, body } = call;
      await changeConfig(
        root,
        () => query.scope ?? 'user',
        (source, setup) =>
          setInConfig(source, setup, root, ['hooks'], hooksWithSecrets(body, typedIn(source).hooks ?? [])),
      );
      return list(call);
    },
  }),
];
