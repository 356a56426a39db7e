import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { hasCode } from '../model/error.js';
import { bestEffort } from './files.js';
import { isWindows } from './platform.js';

export const MARKER_VARIABLE = 'SUBAGENT_MARKERS';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  start: number;
}

/** Zombies count as gone. A probe that is denied throws. */
export interface ProcessTable {
  find(pid: number): ProcessEntry | undefined;
  list(): (ProcessEntry & { carries(marker: string): boolean })[];
}

function hasMarker(environment: string, marker: string): boolean {
  return (
    environment.includes(marker) && new RegExp(`(^|[\\0 ])${MARKER_VARIABLE}=[\\d,]*\\b${marker}\\b`).test(environment)
  );
}

const procTable: ProcessTable = {
  find(pid) {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      // The name in brackets may itself hold spaces and brackets.
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (fields[0] === 'Z' || fields[0] === 'X') return undefined;
      return { pid, parent: Number(fields[1]), group: Number(fields[2]), start: Number(fields[19]) };
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ESRCH')) return undefined;
      throw error;
    }
  },
  list() {
    return readdirSync('/proc').flatMap((name) => {
      const entry = /^\d+$/.test(name) ? bestEffort(() => this.find(Number(name))) : undefined;
      const texts: Record<string, string> = {};
      const read = (file: string): string => {
        texts[file] ??= bestEffort(() => readFileSync(`/proc/${name}/${file}`, 'latin1')) ?? '';
        return texts[file];
      };
      // The shim also writes the marker, in KiB, into a limit that Linux does not enforce.
      const carries = (marker: string): boolean =>
        hasMarker(read('environ'), marker) ||
        /^Max resident set +(\d+)/m.exec(read('limits'))?.[1] === String(BigInt(marker) * 1024n);
      return entry ? [{ ...entry, carries }] : [];
    });
  },
};

function runPs(selection: string[]): (ProcessEntry & { command: string })[] {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
  const { stdout, stderr, error } = spawnSync('ps', [...selection, ...columns], {
    env: { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' },
    encoding: 'latin1',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  // A sandbox may let it start and deny it the table.
  if (error || (stderr && !stdout)) throw error ?? new Error(stderr);
  const rows = stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\w+ \w+ +\d+ [\d:]+ \d+)(.*)$/gm);
  return [...rows].map(([, pid, parent, group, start, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    start: Date.parse(`${start} UTC`),
    command,
  }));
}

const psTable: ProcessTable = {
  find: (pid) => (exists(pid) ? runPs(['-p', String(pid)])[0] : undefined),
  list: () =>
    runPs(process.platform === 'darwin' ? ['-axEww'] : ['axeww']).map((row) => ({
      ...row,
      carries: (marker) => hasMarker(row.command, marker),
    })),
};

/** Windows tells a start time only through a slow query, so there a process is known by its pid alone. */
const pidTable: ProcessTable = {
  find: (pid) => (exists(pid) ? { pid, parent: 0, group: 0, start: 0 } : undefined),
  list: () => [],
};

/** A negative pid asks about a process group. */
export function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, 'ESRCH');
  }
}

/** The variable lets Linux test the path that macOS takes. */
export const hasProc: boolean = process.platform === 'linux' && process.env.SUBAGENT_PROCESS_TABLE !== 'ps';

export const processTable: ProcessTable = hasProc ? procTable : isWindows ? pidTable : psTable;
