import { onTestFinished } from 'vitest';
import { loadDrivers, REAL_PATH } from './drivers.mjs';
import { scriptedModel } from './model-server.mjs';
import { World } from './world.js';

export const drivers = await loadDrivers();

/** A repository and a home for real CLIs. It is outside the temporary folder, where `edit` may write. */
export class RealWorld extends World {
  constructor(...agents) {
    super('/var/tmp');
    this.agents = agents;
    this.repository({ 'README.md': 'A project\n' });
    this.outside = this.folder('outside');
    Object.assign(this.env, { PATH: REAL_PATH, TMPDIR: this.folder('tmp') });
  }

  use(url, agents = this.agents) {
    for (const agent of agents) Object.assign(this.env, drivers[agent].point(url, this.env.HOME));
  }

  async model(replies, pace, agents) {
    const model = await scriptedModel(replies, pace);
    onTestFinished(() => model.stop());
    this.use(model.url, agents);
    return model;
  }

  /** Call after `model`. */
  allowEverything() {
    for (const agent of this.agents) drivers[agent].permissive(this);
    this.repository({ 'AGENTS.md': 'Be brief', '.env': 'the-hidden-value' });
  }
}
