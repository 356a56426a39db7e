import { type Json, objectOf, textOf } from '../adapters/json.js';
import type { Hosted } from '../model/remote.js';
import { request } from './api.js';

const [FORBIDDEN, NOT_FOUND] = [403, 404];

/** Tells whether a post's author may write to the repository, and asks once for each. */
export function writersOf(repo: Hosted): (post: Json) => Promise<boolean> {
  const known = new Map<string, Promise<boolean>>();
  // A post's own `author_association` also says MEMBER or COLLABORATOR of those who may only read.
  const ask = async (login: string, association: unknown): Promise<boolean> => {
    const path = `/collaborators/${encodeURIComponent(login)}/permission`;
    const { status, body } = await request(repo, path, { expected: [FORBIDDEN, NOT_FOUND] });
    if (status === FORBIDDEN || status === NOT_FOUND) return association === 'OWNER';
    return ['admin', 'write'].includes(textOf(objectOf(body).permission) ?? '');
  };
  return async ({ user, author_association }) => {
    const login = textOf(objectOf(user).login);
    if (!login) return false;
    return known.getOrInsertComputed(login, () => ask(login, author_association));
  };
}
