import { Cron } from 'croner';
import type { BoardEntry } from '../config/board-shape.js';
import { absoluteIn } from '../config/folders.js';
import type { Setup } from '../config/load.js';
import { invalidAt } from '../config/place.js';
import { messageOf } from '../model/error.js';
import { parseRemote } from '../model/remote.js';
import { FolderSource } from './folder.js';
import { GitHubSource, NEEDS_HUMAN } from './github.js';
import { type Source, scheduleSource } from './source.js';

const USUAL_EVERY_MS = 30_000;
const MAX_LABEL_CHARS = 50;

export interface Entry {
  name: string;
  config: BoardEntry;
  /** The project that it works in. */
  root: string;
  source: Source;
  /** The config no longer has it with this source. Its open runs get their outcomes, and nothing is started. */
  isFormer?: true;
  /** When the round after one at that time is due; `undefined` if rounds are only started by hand. */
  after(round: number): number | undefined;
}

/** The project's entry replaces the user's of the same name. */
export function entriesOf({ sources }: Setup, root: string): Entry[] {
  const placed = new Map(
    sources.flatMap(({ file, config: { board = {}, lines } }) =>
      Object.entries(board).map(
        ([name, config]) => [name, { name, config, file, line: lines[`board.${name}`] ?? 1 }] as const,
      ),
    ),
  );
  const folderOf = ({ source, cwd }: BoardEntry): string | undefined =>
    source?.folder && absoluteIn(cwd ?? root, source.folder);
  const owners = new Map<string, string>();
  const nexts = new Map<string | undefined, string | undefined>();
  return [...placed.values()].map(({ name, config, file, line }) => {
    try {
      const [folder, { next, cwd, source: { github, label } = {} }] = [folderOf(config), config];
      const nextEntry = next ? placed.get(next) : undefined;
      const source = folder
        ? new FolderSource(folder, next && ((nextEntry && folderOf(nextEntry.config)) ?? absoluteIn(cwd ?? root, next)))
        : github
          ? gitHubSource(github, label as string, nextEntry?.config.source?.label ?? next)
          : scheduleSource(`schedule ${cwd ?? root} ${name}`, name);
      for (let id = source.nextId; id; id = nexts.get(id))
        if (id === source.id) throw new Error('`next` leads back to its own source, so it would never end');
      if (owners.has(source.id)) throw new Error(`${owners.get(source.id)} has the same source`);
      owners.set(source.id, name);
      nexts.set(source.id, source.nextId);
      return { name, config, root, source, after: scheduleOf(config) };
    } catch (error) {
      throw invalidAt(file, line, `board.${name}: ${messageOf(error).replace('--repo', 'source.github')}`);
    }
  });
}

function gitHubSource(typed: string, label: string, next: string | undefined): Source {
  const { hosted } = parseRemote(typed, process.env.GH_HOST || 'github.com');
  if (!hosted) throw new Error('source.github takes OWNER/NAME');
  if (label.toLowerCase() === NEEDS_HUMAN)
    throw new Error(`an issue that fails gets the label ${NEEDS_HUMAN}, so it would never end. Choose another label`);
  // GitHub would refuse it only once the work is done, and the issue would never move on.
  if (next && [...next].length > MAX_LABEL_CHARS) throw new Error('`next` takes a label of up to 50 characters');
  return new GitHubSource(hosted, label, next);
}

function scheduleOf({ cron, every, source }: BoardEntry): Entry['after'] {
  if (every !== undefined && every < 100) throw new Error('`every` is too short');
  const period = every ?? (source && USUAL_EVERY_MS);
  if (!cron) return (round) => period && round + period;
  // Croner would take a text with a colon for a date.
  if (cron.includes(':')) throw new Error('`cron` takes a pattern such as "0 9 * * 1-5"');
  const pattern = new Cron(cron);
  return (round) => pattern.nextRun(new Date(round))?.getTime();
}
