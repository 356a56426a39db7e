import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { StandInWorld } from './world.js';

export class BoardWorld extends StandInWorld {
  constructor(entry, items = {}) {
    super();
    this.configure({ board: { dev: { source: { folder: 'tasks' }, ...entry } } });
    for (const [name, text] of Object.entries(items)) this.write(`tasks/todo/${name}`, text);
  }

  columns(folder = 'tasks') {
    const listed = ['todo', 'in-progress', 'done', 'blocked'].map((column) => [
      column,
      readdirSync(join(this.cwd, folder, column)),
    ]);
    return Object.fromEntries(listed.filter(([, files]) => files.length > 0));
  }

  once() {
    return this.cli('serve', '--once');
  }
}
