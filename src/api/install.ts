import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { HOSTS, type Host, type HostName } from '../adapters/hosts.js';
import { placeSkill } from '../config/skill-folder.js';
import { asSandboxError } from '../engine/sandbox.js';
import { messageOf, SubagentError } from '../model/error.js';
import { EXTRAS_FILE } from '../model/extras.js';
import { VERSION } from '../model/version.js';
import { readText } from '../os/files.js';
import { ownFile } from '../os/own-command.js';
import { EXIT, type Response } from './response.js';
import { currentRoot } from './select.js';

/** The bundler puts in the skill's files as JSON, so that the bundle alone can install it. */
declare const SKILL_FILES: string;

const NOTICES = 'THIRD-PARTY-NOTICES.txt';

export interface InstallReply {
  installed: true;
  host: HostName;
  path: string;
  version: string;
  /** False where it was all there already. */
  changed: boolean;
}

export async function install(name: HostName, inProject: boolean): Promise<Response<InstallReply>> {
  const { folder, folderVariable = '' }: Host = HOSTS[name];
  const parent = inProject ? join(currentRoot(), folder) : process.env[folderVariable] || join(homedir(), folder);
  const path = resolve(parent, 'skills', 'subagent-cli');
  const beside = [NOTICES, EXTRAS_FILE].map((file) => [`scripts/${file}`, readText(join(dirname(ownFile()), file))]);
  // The skill comes last, so that no host finds it before its bundle.
  const files = {
    'scripts/subagent-cli.cjs': readFileSync(ownFile(), 'utf8'),
    ...Object.fromEntries(beside.filter(([, text]) => text)),
    ...(JSON.parse(SKILL_FILES) as Record<string, string>),
  };
  try {
    const changed = placeSkill(path, files);
    return { reply: { installed: true, host: name, path, version: VERSION, changed }, exitCode: EXIT.done };
  } catch (error) {
    if (error instanceof SubagentError) throw error;
    const detail = `${path} cannot be written (${messageOf(error)})`;
    throw asSandboxError(error) ?? new SubagentError('invalid_usage', detail, 'Make it a folder that you can write');
  }
}
