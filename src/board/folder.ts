import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readTextFile } from '../api/text-file.js';
import { misuse } from '../model/error.js';
import { bestEffort, listFolder, makeFolder } from '../os/files.js';
import { type Address, type ItemRef, type Run, readLedger } from '../store/ledgers.js';
import { append, digestOf, freeName, move, writeApart } from './item-file.js';
import { type Item, markerOf, type Report, type Source } from './source.js';
import { splitItem } from './wishes.js';

export const COLUMNS = ['todo', 'in-progress', 'done', 'blocked'] as const;

export type Column = (typeof COLUMNS)[number];

/** A file that has changed more lately than this may still be being written. */
const SETTLING_MS = 300;
const byName = new Intl.Collator('en', { numeric: true }).compare;

function columnIn(folder: string, column: Column): string {
  return join(folder, listFolder(folder).find((name) => name.toLowerCase() === column) ?? column);
}

/** Markdown files that move between the columns of a folder. The outcome is added to the file. */
export class FolderSource implements Source {
  readonly id: string;
  readonly nextId?: string;
  readonly address: Address;

  constructor(
    readonly folder: string,
    readonly next: string | undefined,
  ) {
    this.id = `folder ${realPathOf(folder)}`;
    this.nextId = next && `folder ${realPathOf(next)}`;
    this.address = { kind: 'folder', folder, next };
  }

  pathOf(column: Column, name = ''): string {
    return join(columnIn(this.folder, column), name);
  }

  /** Not links, which could bring any file into a prompt, nor an editor's hidden ones, such as Word's `~$`. */
  list(column: Column): (ItemRef & { at: number; size: number })[] {
    const folder = this.pathOf(column);
    const names = listFolder(folder).filter((name) => /^(?!\.|~\$).+\.(md|markdown)$/i.test(name));
    return names.sort(byName).flatMap((ref) => {
      const stats = lstatSync(join(folder, ref), { throwIfNoEntry: false });
      return stats?.isFile() ? { ref, title: ref, at: stats.mtimeMs, size: stats.size } : [];
    });
  }

  /** An empty file has only just been made. */
  async waiting(): Promise<ItemRef[]> {
    for (const column of COLUMNS) makeFolder(this.pathOf(column), 0o777);
    let files = this.list('todo');
    if (files.some(({ at }) => Math.abs(Date.now() - at) < SETTLING_MS)) {
      await sleep(SETTLING_MS);
      const times = new Map(this.list('todo').map(({ ref, at }) => [ref, at]));
      files = files.filter(({ ref, at }) => times.get(ref) === at);
    }
    return files.flatMap(({ ref, title, size }) => (size > 0 ? { ref, title } : []));
  }

  reserve({ ref, id }: Run): Pick<Run, 'file'> {
    return { file: freeName(ref, id, [this.pathOf('in-progress'), this.pathOf('blocked')]) };
  }

  async take(run: Run): Promise<boolean> {
    const [to, from] = [this.pathOf('in-progress', run.file), this.find(run)];
    return from === to || ((from !== undefined || !run.key) && move(from ?? this.pathOf('todo', run.ref), to));
  }

  async read(run: Run): Promise<Item> {
    const [path, { ref }] = [this.pathOf('in-progress', run.file), run];
    const whole = await readTextFile('The item', path);
    run.digest = digestOf(path);
    const { frontMatter, body } = splitItem(ref, whole);
    if (!/\S/.test(body)) throw misuse(`${ref} has no text`, 'Write the task in it');
    return { text: body.trim(), wishes: frontMatter };
  }

  async block(run: Run, report: Report): Promise<void> {
    const path = this.find(run);
    if (!path) return;
    append(path, markerOf(run, 'blocked'), report);
    run.digest = digestOf(path);
    move(path, this.pathOf('blocked', run.file));
  }

  returnIfEdited(run: Run): void {
    const path = this.find(run);
    if (!path || !run.digest || run.digest === digestOf(path)) return;
    move(path, this.pathOf('todo', freeName(run.ref, run.id, [this.pathOf('todo')])));
  }

  isStillThere(run: Run): boolean {
    return this.find(run) !== undefined;
  }

  /** Whether the file of another source's run is here now, unchanged, and is no run's of this one. */
  hasReceived(run: Run): boolean {
    const path = this.find(run);
    if (!path || !run.digest || digestOf(path) !== run.digest) return false;
    const { open, past } = readLedger(this.id);
    return ![...open, ...past.filter(({ status }) => status !== 'completed')].some(
      ({ id, file }) => file === run.file && id !== run.id,
    );
  }

  async finish(run: Run, report: Report, save: () => void): Promise<void> {
    const renamed = this.find(run) || run.is_noted ? undefined : this.underNewName(run);
    if (renamed) return renamed.finish(run, report, save);
    const path = this.find(run) ?? (run.is_noted ? undefined : this.recover(run, report));
    if (!path) return;
    const isNoted = append(path, markerOf(run), report);
    run.is_noted = true;
    save();
    const folder = report.ok && this.next ? columnIn(this.next, 'todo') : this.pathOf(report.ok ? 'done' : 'blocked');
    const to = join(folder, report.ok ? freeName(run.ref, run.id, [folder]) : (run.file as string));
    if (!isNoted) writeApart(to, report);
    move(path, to);
  }

  /** This folder, if it has been renamed with the run's file in it. */
  private underNewName(run: Run): FolderSource | undefined {
    const parent = dirname(this.folder);
    return (bestEffort(() => listFolder(parent)) ?? [])
      .map((name) => new FolderSource(join(parent, name), this.next))
      .find((sibling) => bestEffort(() => sibling.hasReceived(run)));
  }

  /** The file may have been renamed, or put back by git. If it is gone, its outcome gets a file to itself. */
  private recover(run: Run, report: Report): string | undefined {
    const to = this.pathOf('in-progress', run.file);
    const strays = this.list('in-progress').map(({ ref }) => this.pathOf('in-progress', ref));
    const same = [this.pathOf('todo', run.ref), ...strays].find((path) => run.digest && digestOf(path) === run.digest);
    if (same && move(same, to)) return to;
    const folder = this.pathOf(report.ok ? 'done' : 'blocked');
    writeApart(join(folder, freeName(run.ref, run.id, [folder])), report);
    return undefined;
  }

  private find({ file }: Run): string | undefined {
    return [this.pathOf('in-progress', file), this.pathOf('blocked', file)].find((path) => existsSync(path));
  }
}

/** The same before and after the folder is made. */
function realPathOf(path: string): string {
  const parent = join(path, '..');
  return (
    bestEffort(() => realpathSync.native(path)) ??
    (parent === path ? path : realPathOf(parent) + path.slice(parent.length))
  );
}
