import { type Json, objectOf, parseObject, textsOf } from '../json.js';

/** These CLIs allow comments in their settings. */
export function parseSettings(text = ''): Json {
  return parseObject(text.replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g, '$1'));
}

/** Rules that deny a call, or ask about it when nobody is there to answer. */
export function refusalsIn(settings: Json): string[] {
  const { deny, ask } = objectOf(settings.permissions);
  return [...textsOf(deny), ...textsOf(ask)];
}
