import { type Json, listOf, objectOf, textOf } from '../adapters/json.js';
import { SubagentError } from '../model/error.js';
import type { Hosted } from '../model/remote.js';
import { request } from './api.js';

const UNPROCESSABLE = 422;

/** Its present name and its default branch. Refuses one that could take no pull request from this login. */
export async function checkPushable(repo: Hosted): Promise<Hosted & { base: string }> {
  const { permissions, archived, default_branch, full_name } = objectOf((await request(repo, '')).body);
  const { pull, push } = objectOf(permissions);
  // For an app's token, as in GitHub Actions, all are false whatever it may do.
  if ((pull === true && push === false) || archived === true) {
    const detail = `${repo.name} ${archived ? 'is archived' : 'takes no push from your login'}`;
    throw new SubagentError('invalid_usage', detail, 'Name a fork of yours in --repo, or leave --pr out');
  }
  const name = textOf(full_name)?.match(/^[\w.-]+\/[\w.-]+$/)?.[0] ?? repo.name;
  return { host: repo.host, name, base: textOf(default_branch) ?? 'main' };
}

/** The URL of the branch's open pull request, which is made if there is none. */
export async function openPull(typed: Hosted, head: string, text: { title: string; body: string }): Promise<string> {
  const { base, ...repo } = await checkPushable(typed);
  const find = async (): Promise<string | undefined> => textOf((await latestPull(repo, head, 'open')).html_url);
  const known = await find();
  if (known) return known;
  const { body } = await request(repo, '/pulls', { body: { ...text, head, base }, expected: [UNPROCESSABLE] });
  const url = textOf(objectOf(body).html_url) ?? (await find());
  if (url) return url;
  throw new Error(`${repo.host} refused the pull request: ${JSON.stringify(body)}`);
}

export async function wasMerged(typed: Hosted, head: string): Promise<boolean> {
  return textOf((await latestPull(await checkPushable(typed), head, 'closed')).merged_at) !== undefined;
}

async function latestPull(repo: Hosted, head: string, state: 'open' | 'closed'): Promise<Json> {
  const owned = encodeURIComponent(`${repo.name.split('/')[0]}:${head}`);
  return objectOf(listOf((await request(repo, `/pulls?state=${state}&head=${owned}`)).body)[0]);
}
