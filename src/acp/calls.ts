import type { AcpCall } from '../adapters/acp/spec.js';
import { asText, type Json, listOf, objectOf, textOf, textsOf } from '../adapters/json.js';
import { shellQuote } from '../model/text.js';

/** `locations` are for display, and often lack the far end of a move, so a call's input is searched too. */
const PATH_KEY = /^((file|move|old|new|absolute|dir|notebook)_?path|path|source|destination|cwd|workdir|directory)$/i;
const MAX_INPUT_DEPTH = 4;
const MAX_OUTPUT_CHARS = 20_000;

/** An update has only the fields that changed. */
export function updatedCall(known: AcpCall | undefined, update: Json): AcpCall {
  const diffs = listOf(update.content)
    .map(objectOf)
    .filter(({ type }) => type === 'diff');
  const named = textsOf([...listOf(update.locations), ...diffs].map((place) => objectOf(place).path));
  // An agent may ask about one aspect of a call, such as its folder, under the kind `other`.
  const stated = [textOf(update.kind), known?.kind].find((kind) => kind && kind !== 'other') ?? 'other';
  return {
    id: textOf(update.toolCallId) ?? '',
    kind: diffs.length > 0 && (stated === 'read' || stated === 'search' || stated === 'other') ? 'edit' : stated,
    title: textOf(update.title) ?? known?.title,
    command: commandOf(objectOf(update.rawInput)) ?? known?.command,
    paths: [...new Set([...(known?.paths ?? []), ...named, ...pathsIn(update.rawInput, MAX_INPUT_DEPTH)])],
  };
}

export function outputOf({ content, rawOutput }: Json): string {
  const texts = textsOf(listOf(content).map((item) => objectOf(objectOf(item).content).text));
  return (texts.join('\n') || asText(rawOutput ?? '')).slice(0, MAX_OUTPUT_CHARS);
}

/** Never from the title, which may be the model's own description. */
function commandOf({ command, args }: Json): string | undefined {
  if (!Array.isArray(command)) {
    return textOf(command) && [command, ...listOf(args).map(asText).map(shellQuote)].join(' ');
  }
  const words = command.map(asText);
  const [shell = '', flag = '', script] = words;
  const isWrapped = words.length === 3 && /^((\/usr)?\/bin\/)?(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag);
  return isWrapped ? script : words.map(shellQuote).join(' ');
}

function pathsIn(input: unknown, depth: number): string[] {
  if (depth === 0) return [];
  return Object.entries(objectOf(input)).flatMap(([key, value]) =>
    PATH_KEY.test(key) && textOf(value) ? String(value) : pathsIn(value, depth - 1),
  );
}
