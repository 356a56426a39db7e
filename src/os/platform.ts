export const isWindows: boolean = process.platform === 'win32';

export const isNode: boolean = !process.versions.bun && !process.versions.deno;
