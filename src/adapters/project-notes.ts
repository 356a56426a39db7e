import { join } from 'node:path';
import type { Surroundings } from './adapter.js';

/** Turning a repository's config off also stops the CLI from loading its instructions, so we point to them. */
export function pointToInstructions(names: string[], { projectFolders, exists }: Surroundings): string | undefined {
  const files = projectFolders.flatMap((folder) => names.map((name) => join(folder, name))).filter(exists);
  return files.length > 0 ? `Read this project's instructions first: ${JSON.stringify(files)}` : undefined;
}
