import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** RECORDINGS names another folder of the same form. */
const folder = process.env.RECORDINGS ?? join(import.meta.dirname, '../recordings');

export const recordings = readdirSync(folder).flatMap((cli) =>
  readdirSync(join(folder, cli)).map((file) => ({
    name: `${cli}/${file}`,
    ...JSON.parse(readFileSync(join(folder, cli, file), 'utf8')),
  })),
);
