import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** RECORDINGS names another folder of the same form. */
const folder = process.env.RECORDINGS ?? fileURLToPath(new URL('../recordings', import.meta.url));

export const recordings = readdirSync(folder).flatMap((cli) =>
  readdirSync(join(folder, cli)).map((file) => ({
    name: `${cli}/${file}`,
    ...JSON.parse(readFileSync(join(folder, cli, file), 'utf8')),
  })),
);
