// How to tell that a CLI is pointed at another server than its vendor's.
import { isModelKey } from '../adapters/environment.js';

export const SERVER_ENDING = /_(BASE_URL|API_BASE|ENDPOINT)$/;
/** A key with a value, or a flag. Prose about a base URL is neither. */
const SERVER_SETTING =
  /[\w-]{0,40}?(?:(?<![a-zA-Z])(?:base|BASE)|Base)[-_]?(?:url|Url|URL)(?=[\\"']*\s*[=:]|$)|--[\w-]{0,40}base-url(?=\s)/g;

/** Such as ANTHROPIC_BASE_URL. */
export function isServerVariable(name: string): boolean {
  return SERVER_ENDING.test(name) && isModelKey(name.replace(SERVER_ENDING, '_KEY'));
}

/** For an argument, or config that a variable holds. */
export function namesServer(text: string): boolean {
  const settings = text.replace(/\$\{\w+\}/g, '').match(SERVER_SETTING) ?? [];
  // JIRA_BASE_URL is for some other program.
  return settings.some((name) => !/^[A-Z\d_]+_BASE_URL$/.test(name) || isServerVariable(name));
}
