// Preloaded into an `apply`: kills it just before it puts the KILL_AT-th file in place.
const fs = require('node:fs');

const { renameSync } = fs;
let count = 0;
fs.renameSync = (from, to) => {
  if (String(from).includes('.subagent-apply') && ++count === Number(process.env.KILL_AT))
    process.kill(process.pid, 'SIGKILL');
  renameSync(from, to);
};
