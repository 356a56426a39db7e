import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

const markdownIn = (folder, recursive) =>
  readdirSync(join(ROOT, folder), { recursive })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name).replaceAll('\\', '/'));

/** All that users and their agents read. */
export const PAGES = [
  ...['.', 'examples'].flatMap((folder) => markdownIn(folder, false)),
  ...['commands', 'docs', 'skills'].flatMap((folder) => markdownIn(folder, true)),
];

export const readPage = (page) => readFileSync(join(ROOT, page), 'utf8');

export const blocksIn = (page, language) =>
  [...readPage(page).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, block]) => block);

export const shellLinesIn = (page) => blocksIn(page, 'sh').flatMap((block) => block.trim().split('\n'));
