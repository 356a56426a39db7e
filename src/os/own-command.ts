import { devNull } from 'node:os';

/**
 * How to run a script on the runtime that runs us. Bun and Deno would read settings from the working folder, where
 * a worker may have put some that load its own code.
 */
export function runtimeCommand(): string[] {
  const { bun, deno } = process.versions;
  if (bun) return [process.execPath, `--config=${devNull}`, '--no-env-file', '--no-install'];
  if (deno) return [process.execPath, 'run', '--allow-all', '--no-config', '--no-lock', '--quiet'];
  return [process.execPath];
}

export function ownFile(): string {
  return import.meta.filename;
}

/** How to start this bundle again. */
export function ownCommand(): string[] {
  return [...runtimeCommand(), ownFile()];
}
