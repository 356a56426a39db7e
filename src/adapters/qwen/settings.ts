import { join } from 'node:path';
import type { Surroundings } from '../adapter.js';
import { type Json, numberOf, objectOf, parseSettings, textsOf } from '../json.js';
import { refusalsIn } from '../messages/settings.js';

export const SETTINGS_VERSION = 4;

const MACHINE_FOLDERS = ['/etc/qwen-code', '/Library/Application Support/QwenCode', 'C:\\ProgramData\\qwen-code'];

export function ownFolder({ env, home }: Surroundings): string {
  return env.QWEN_HOME ?? join(home, '.qwen');
}

export function userSettings(surroundings: Surroundings): Json {
  return parseSettings(surroundings.read(join(ownFolder(surroundings), 'settings.json')));
}

/** The settings that an administrator has put above the user's, if there are any. */
export function machineSettingsFile({ env, exists }: Surroundings): string | undefined {
  const given = env.QWEN_CODE_SYSTEM_SETTINGS_PATH;
  return (given ? [given] : MACHINE_FOLDERS.map((folder) => join(folder, 'settings.json'))).find(exists);
}

/** It has no flag for settings. Ours take the machine's place, or that of the defaults if the machine has its own. */
export function variablesForSettings(file: string, surroundings: Surroundings): Record<string, string> {
  if (machineSettingsFile(surroundings)) return { QWEN_CODE_SYSTEM_DEFAULTS_PATH: file };
  const defaults =
    surroundings.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ??
    MACHINE_FOLDERS.map((folder) => join(folder, 'system-defaults.json')).find(surroundings.exists);
  return { QWEN_CODE_SYSTEM_SETTINGS_PATH: file, ...(defaults && { QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults }) };
}

/** Safe mode and an untrusted folder drop these, so they are given again. */
export function ownRefusals(surroundings: Surroundings): string[] {
  const { projectFolders, read } = surroundings;
  const files = [machineSettingsFile(surroundings), ...projectFolders.map(projectSettingsFile)];
  const all = [userSettings(surroundings), ...files.map((file) => parseSettings(file && read(file)))];
  return all.flatMap((settings) => [...refusalsIn(settings), ...textsOf(objectOf(settings.tools).exclude)]);
}

/** At start-up it rewrites project settings of an older version, whatever its flags say. */
export function settingsItWouldRewrite(cwd: string, { home, exists, read }: Surroundings): string | undefined {
  const file = projectSettingsFile(cwd);
  if (cwd === home || !exists(file)) return undefined;
  return (numberOf(parseSettings(read(file)).$version) ?? 0) < SETTINGS_VERSION ? file : undefined;
}

function projectSettingsFile(folder: string): string {
  return join(folder, '.qwen', 'settings.json');
}
