import { join } from 'node:path';
import type { AgentOptions } from '../../model/options.js';
import type { Request } from '../../model/request.js';
import type { Surroundings } from '../adapter.js';
import { isModelKey } from '../environment.js';
import { asText, type Json, objectOf, parseObject, textOf, textsOf } from '../json.js';
import { refuseStoredKey } from '../stored-key.js';
import { inOrder, readConfigs, settingOf } from './config.js';

/** A provider's keys begin with the first word of its id, except for these. */
const KEY_NAMES = new Map([
  ['amazon', /^AWS_/],
  ['github', /^GITHUB_TOKEN$/],
  ['google', /^(GOOGLE|GEMINI)_/],
  ['alibaba', /^DASHSCOPE_/],
  ['moonshotai', /^MOONSHOT_/],
  ['togetherai', /^TOGETHER_/],
  ['zai', /^(ZAI|ZHIPU|ZHIPUAI)_/],
]);

/** The keys of the providers in use or, where OpenCode will choose one by the keys that it finds, all of them. */
export function credentials(options: AgentOptions, surroundings: Surroundings): string[] {
  const configs = readConfigs(surroundings);
  // An agent or a session may have a model of its own, which we cannot see.
  const model =
    options.model ?? (options.own_agent || options.resume ? undefined : settingOf(inOrder(configs), 'model'));
  const names = Object.keys(surroundings.env).map((name) => name.toUpperCase());
  // A repository does not get to ask for a key by its name.
  const own = [...configs.user, configs.inline];
  if (!model) return names.filter(isModelKey);
  const agents = own.flatMap(({ agent }) => Object.values(objectOf(agent)));
  const models = [model, ...agents.flatMap((agent) => textOf(objectOf(agent).model) ?? [])];
  return [...new Set(models.flatMap((name) => keysOf(name.split('/')[0] ?? '', names, own)))];
}

function keysOf(provider: string, names: string[], configs: Json[]): string[] {
  const vendor = provider.split('-')[0] ?? '';
  const pattern = KEY_NAMES.get(vendor);
  const usual = names.filter(
    (name) => pattern?.test(name) ?? (isModelKey(name) && name.startsWith(`${vendor.toUpperCase()}_`)),
  );
  const configured = configs.flatMap((config) => {
    const settings = objectOf(objectOf(config.provider)[provider]);
    return [...textsOf(settings.env), ...(asText(settings).match(/(?<=\{env:)\w+(?=\})/g) ?? [])];
  });
  return [...configured.map((name) => name.toUpperCase()), ...usual];
}

/** The providers in use, as far as the model tells. */
function inUse(options: AgentOptions, surroundings: Surroundings): (provider: string) => boolean {
  const chosen = (options.model ?? settingOf(inOrder(readConfigs(surroundings)), 'model'))?.split('/')[0];
  return (provider) => chosen === undefined || provider === chosen;
}

function hasKey(configs: Json[], isInUse: (provider: string) => boolean): boolean {
  return configs
    .flatMap((config) => Object.entries(objectOf(config.provider)))
    .some(
      ([name, settings]) =>
        isInUse(name) && /^[^{]|^\{file:/.test(textOf(objectOf(objectOf(settings).options).apiKey) ?? ''),
    );
}

function loginsOf({ env, home, read }: Surroundings, isInUse: (provider: string) => boolean): Json[] {
  const logins = parseObject(read(join(env.XDG_DATA_HOME || join(home, '.local/share'), 'opencode/auth.json')) ?? '');
  return Object.keys(logins)
    .filter(isInUse)
    .map((provider) => objectOf(logins[provider]));
}

export function credentialSource(surroundings: Surroundings): string | undefined {
  const isInUse = inUse({}, surroundings);
  if (hasKey(inOrder(readConfigs(surroundings)), isInUse)) return 'a key in its config';
  if (loginsOf(surroundings, isInUse).length > 0) return 'login';
  return credentials({}, surroundings).find((name) => surroundings.env[name] && /(KEY|TOKEN|BEDROCK)$/.test(name));
}

export function checkStoredKeys(request: Request, surroundings: Surroundings): void {
  if (!request.is_redirected && !request.options.no_api_key) return;
  const isInUse = inUse(request.options, surroundings);
  if (hasKey(readConfigs(surroundings).user, isInUse)) refuseStoredKey(request, "OpenCode's config");
  const isMetered = !request.is_redirected && loginsOf(surroundings, isInUse).some(({ type }) => type === 'api');
  if (isMetered) refuseStoredKey(request, "OpenCode's auth.json");
}
