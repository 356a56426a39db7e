import { type Json, objectOf, textsOf } from '../json.js';

/** Rules that deny a call, or ask about it when nobody is there to answer. */
export function refusalsIn(settings: Json): string[] {
  const { deny, ask } = objectOf(settings.permissions);
  return [...textsOf(deny), ...textsOf(ask)];
}
