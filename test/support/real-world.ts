import { onTestFinished } from 'vitest';
import { pointAt, scriptedModel } from './model-server.mjs';
import { World } from './world.js';

/** A repository and a home for the real CLIs. It is outside the temporary folder, where `edit` may write. */
export class RealWorld extends World {
  constructor() {
    super('/var/tmp');
    this.repository({ 'README.md': 'A project\n' });
    this.outside = this.folder('outside');
    this.env.TMPDIR = this.folder('tmp');
  }

  use(url, extraCodexConfig) {
    Object.assign(this.env, pointAt(url, this.env.HOME, extraCodexConfig));
  }

  async model(replies, { pace, codexConfig } = {}) {
    const model = await scriptedModel(replies, pace);
    onTestFinished(() => model.stop());
    this.use(model.url, codexConfig);
    return model;
  }
}
