import { join } from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod/mini';
import { choose } from '../../api/choose.js';
import { readConfigFile } from '../../config/cache.js';
import { decode } from '../../config/decode.js';
import { personaFiles } from '../../config/folders.js';
import { loadSetup, type Setup, type Source } from '../../config/load.js';
import { parsePersona } from '../../config/parse.js';
import { personaNames } from '../../config/profiles.js';
import { MASKED, secretsOf } from '../../config/secrets.js';
import { SHIPPED_PERSONAS } from '../../config/shipped-personas.js';
import { instructionsOf } from '../../engine/command.js';
import { accessAsked } from '../../model/access.js';
import { misuse, SubagentError } from '../../model/error.js';
import { ID_PATTERN } from '../../model/id.js';
import { bestEffort, removeFile } from '../../os/files.js';
import { changeConfig, SCOPE, saveFile, scopeOf } from '../config-files.js';
import { type Route, route } from '../route.js';
import { objectWith } from '../schemas.js';
import type { PersonaFile, Rendered } from '../shapes.js';
import { checkVersion, VERSION, versionOf } from '../versions.js';

const PERSONA = objectWith('name', 'scope', 'text');
const TEXT = z.string('takes the text of the file').check(z.maxLength(250_000, 'is too long'));

function nameOf(id: string): string {
  if (ID_PATTERN.test(id)) return id.toLowerCase();
  throw misuse(`${JSON.stringify(id.slice(0, 100))} is no name for a persona`, 'Use 1 to 64 of A-Z a-z 0-9 . _ -');
}

function fileIn({ folder }: Source, name: string): string | undefined {
  return personaFiles(folder).find(([found]) => found === name)?.[1];
}

function holderOf({ sources }: Setup, name: string): Source | undefined {
  return sources.findLast((source) => fileIn(source, name));
}

interface Masked {
  text: string;
  description?: string;
  /** Puts the keys back into an edit of `text`. */
  unmask(edited: string): string;
}

/** A persona's file, with a stand-in for each key that it has written out. */
function masked(path: string, base: string): Masked {
  const bytes = readConfigFile(path);
  decode(bytes, path, 'invalid_config');
  const [text, persona] = [bytes.toString(), bestEffort(() => parsePersona(path, bytes, base))];
  const secrets = persona ? secretsOf(persona.env ?? {}) : secretsInFaulty(text);
  const standIn = (index: number): string => `${MASKED.slice(1, -1)}-key-${index + 1}`;
  const mask = (shown: string): string =>
    secrets.reduce((rest, secret, index) => rest.replaceAll(secret, standIn(index)), shown);
  return {
    text: mask(text),
    description: persona?.description && mask(persona.description),
    unmask: (edited) =>
      secrets.reduceRight((rest, secret, index) => rest.replaceAll(standIn(index), () => secret), edited),
  };
}

/** Where the file cannot be parsed: each word that follows a key's name, up to the next key. */
function secretsInFaulty(text: string): string[] {
  const pairs = [...text.matchAll(/\b(\w+)["']?:(?!\/\/)(.*?)(?=\b\w+["']?:(?!\/\/)\s|\n---|$)/gs)];
  const secrets = pairs.flatMap(([, name = '', value = '']) =>
    value.split(/[\s"',{}]+/).flatMap((word) => secretsOf({ [name]: word })),
  );
  return [...new Set(secrets)];
}

function read(setup: Setup, name: string): PersonaFile {
  const source = holderOf(setup, name);
  const [path, shipped] = [source && fileIn(source, name), SHIPPED_PERSONAS.get(name)];
  if (source && path) {
    const scope = scopeOf(setup, source);
    const file = bestEffort(() => masked(path, source.base));
    return file
      ? { name, scope, description: file.description, text: file.text, version: versionOf(file.text) }
      : { name, scope, description: 'Its file cannot be read as UTF-8 text', text: '' };
  }
  if (!shipped) throw new SubagentError('task_not_found', `There is no persona ${name}`, 'See GET /api/personas');
  const { instructions, ...keys } = shipped;
  return {
    name,
    scope: 'built-in',
    description: keys.description,
    text: `---\n${stringify(keys, { lineWidth: 0 })}---\n${instructions}\n`,
  };
}

export const PERSONA_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/api/personas',
    summary: 'The personas, each with the text of its file',
    reply: z.array(PERSONA),
    async answer({ root }) {
      const setup = await loadSetup(root);
      return (await personaNames(setup)).map((name) => read(setup, name));
    },
  }),
  route({
    method: 'get',
    path: '/api/personas/:id',
    summary: 'One persona',
    reply: PERSONA,
    answer: async ({ root, id }) => read(await loadSetup(root), nameOf(id)),
  }),
  route({
    method: 'put',
    path: '/api/personas/:id',
    summary: 'Make or replace a persona',
    query: { ...SCOPE, ...VERSION },
    body: z.strictObject({ text: TEXT }, 'takes a JSON object'),
    reply: PERSONA,
    async answer({ root, id, query, body }) {
      const name = nameOf(id);
      await changeConfig(
        root,
        (setup) => query.scope ?? scopeOf(setup, holderOf(setup, name)),
        (source) => {
          const old = fileIn(source, name);
          const path = old ?? join(source.folder, 'agents', `${name}.md`);
          // What could not be shown must not be written over.
          const before = old === undefined ? undefined : masked(old, source.base);
          checkVersion(`The persona ${name}`, before?.text, query.version);
          const text = before?.unmask(body.text) ?? body.text;
          parsePersona(path, Buffer.from(text), source.base);
          saveFile(path, text);
        },
      );
      return read(await loadSetup(root), name);
    },
  }),
  route({
    method: 'delete',
    path: '/api/personas/:id',
    summary: "Remove a persona's file",
    reply: objectWith('removed'),
    async answer({ root, id }) {
      const name = nameOf(id);
      await changeConfig(
        root,
        (setup) => scopeOf(setup, holderOf(setup, name)),
        (source, setup) => {
          if (read(setup, name).scope === 'built-in')
            throw misuse(`${name} is built in`, 'A file of that name replaces it');
          removeFile(fileIn(source, name) as string);
        },
      );
      return { removed: true };
    },
  }),
  route({
    method: 'post',
    path: '/api/render',
    summary: "What an agent would be told with a persona's text, which need not be saved",
    body: z.strictObject(
      { text: TEXT, prompt: z.optional(z.string()), agent: z.optional(z.string()) },
      'takes a JSON object',
    ),
    reply: objectWith('agent', 'access', 'instructions', 'prompt'),
    async answer({ root, body: { text, prompt = '', agent: asked } }): Promise<Rendered> {
      const profile = parsePersona('The persona', Buffer.from(text), root);
      const draft = { profile, name: 'draft', file: 'The persona', line: 1 };
      const { agent, instructions, options } = await choose(await loadSetup(root), asked, {}, draft);
      const access = accessAsked(options);
      return {
        agent: agent.name,
        access,
        model: options.model,
        instructions: instructionsOf({ instructions, access, options }) ?? '',
        prompt,
      };
    },
  }),
];
