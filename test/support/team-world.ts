import { StandInWorld } from './world.js';

/** Each member is a profile of the stand-in with a script of its own. A text stands for a turn that answers with it. */
export class TeamWorld extends StandInWorld {
  constructor(members, profiles = {}) {
    super();
    this.names = Object.keys(members);
    const profileOf = (name) => ({ extends: 'claude', env: { STAND_IN_SCRIPT: name }, ...profiles[name] });
    this.configure({ agents: Object.fromEntries(this.names.map((name) => [name, profileOf(name)])) });
    for (const [name, turns] of Object.entries(members))
      this.script(name, ...turns.map((turn) => (typeof turn === 'string' ? [{ answer: turn }] : turn)));
    this.flags = ['--agent', this.names[0], '--team', this.names.slice(1).join()];
  }

  team(...options) {
    return this.cli('run', '--task-id', 'team', ...this.flags, ...options, '--', 'The goal');
  }

  prompts(name) {
    return this.starts(name).map(({ prompt }) => prompt);
  }

  turns() {
    return Object.fromEntries(this.names.map((name) => [name, this.starts(name).length]));
  }
}
