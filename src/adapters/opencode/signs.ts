// What our plugin says, and the reader looks for.

export const SIGNS = {
  /** Begins the error of a call that the plugin refuses. */
  refusal: 'Refused by subagent-cli: ',
  /** Begins a line of stderr on the wait before the next try, which OpenCode prints nowhere. */
  wait: 'subagent-cli-wait ',
  /** Agents that do not exist. As the default agent, each stops the run before the model is called. */
  unguarded: 'subagent-cli-plugin-not-loaded',
  elsewhere: 'subagent-cli-session-of-another-folder',
  /** On stderr, before the id of a session that has no more to do. */
  idle: 'subagent-cli: idle ',
};
