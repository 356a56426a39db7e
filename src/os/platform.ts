export const isWindows: boolean = process.platform === 'win32';

export const isNode: boolean = !process.versions.bun && !process.versions.deno;

export function userIds(): [uid: number, gid: number] {
  return [process.getuid?.() ?? 0, process.getgid?.() ?? 0];
}

/** Within a home. macOS finds the login keychain through HOME. */
export const KEYCHAIN_FOLDERS: string[] = process.platform === 'darwin' ? ['Library/Keychains'] : [];

export const SERVICE_MANAGER: 'launchd' | 'systemd' | undefined = isWindows
  ? undefined
  : process.platform === 'darwin'
    ? 'launchd'
    : 'systemd';
