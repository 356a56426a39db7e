// What `edit` lets a tool call do, for the CLIs whose calls we judge ourselves.
// Hooks and plugins get these functions as source text, so each may use nothing but its parameters and globals.
import type nodePath from 'node:path';

export interface Disk {
  path: typeof nodePath;
  /** Throws if there is no such file. */
  realpath(path: string): string;
  /** True of a link that leads nowhere, too. */
  hasEntry(path: string): boolean;
}

/** Whether `command` is one of `allowed`, alone or with arguments in which a shell would find nothing to run. */
export function isAllowedCommand(command: string, allowed: string[]): boolean {
  // Even quotes may not hold an operator: the shell may be cmd.exe, to which single quotes mean nothing.
  const operator = /[;&|<>`$\r\n\0]/;
  const plainWords = /^ (?:[^'"(){}]|'[^']*'|"[^"]*")*$/;
  const escapedQuote = /\\['"]/;
  const typed = command.trim();
  return allowed.some((start) => {
    const rest = typed.slice(start.length);
    if (start === '' || !typed.startsWith(start)) return false;
    return rest === '' || (!operator.test(rest) && !escapedQuote.test(rest) && plainWords.test(rest));
  });
}

/** Where a write to `file` would land, within one of `folders` and outside `.git`; else nothing. */
export function writableTarget(file: string, cwd: string, folders: string[], disk: Disk): string | undefined {
  const { path } = disk;
  const follow = (absolute: string): string => {
    const { root } = path.parse(absolute);
    const names = absolute.slice(root.length).split(path.sep === '/' ? '/' : /[\\/]/);
    return names.reduce((folder, name) => {
      const next = path.join(folder, name);
      return disk.hasEntry(next) ? disk.realpath(next) : next;
    }, root);
  };
  const isWritable = (target: string): boolean =>
    !target.split(path.sep).some((name) => /^(\.git[. ]*|git~\d)(:|$)/i.test(name)) &&
    folders.some((folder) => {
      const inner = path.relative(follow(folder), target);
      return inner.split(path.sep)[0] !== '..' && !path.isAbsolute(inner);
    });
  if (file === '' || file.startsWith('~')) return undefined;
  try {
    // After a link, `..` means one thing to the system and another to a program that tidies the path first.
    const asTyped = follow(path.isAbsolute(file) ? file : cwd + path.sep + file);
    return isWritable(asTyped) && isWritable(follow(path.resolve(cwd, file))) ? asTyped : undefined;
  } catch {
    return undefined; // A link that leads nowhere, or in a circle.
  }
}
