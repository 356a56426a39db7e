/** How to start this bundle again. */
export function ownCommand(): string[] {
  return [process.execPath, import.meta.filename];
}
