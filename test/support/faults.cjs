// Loaded into a process with NODE_OPTIONS. Counts its acts on the outside world, and at act number FAULT_STEP either
// kills it or fills the disk. FAULT_IN is the command that is hit; FAULT_NOTE is a file that is made when it happens.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');

const { FAULT_IN, FAULT_STEP, FAULT_NOTE, FAULT_KIND = 'kill' } = process.env;
const { symlinkSync } = fs;
const kill = process.kill.bind(process);
let step = 0;

function act(needsSpace) {
  if (FAULT_KIND === 'full' && !needsSpace) return;
  if (++step === Number(FAULT_STEP)) symlinkSync(String(step), FAULT_NOTE);
  if (step < Number(FAULT_STEP)) return;
  if (FAULT_KIND === 'kill') kill(process.pid, 'SIGKILL');
  throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
}

function count(owner, name, needsSpace, applies = () => true) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (applies(...args)) act(needsSpace);
    return original.apply(this, args);
  };
}

if (process.argv[2] === FAULT_IN) {
  for (const name of ['mkdirSync', 'writeFileSync', 'linkSync', 'copyFileSync']) count(fs, name, true);
  for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'fsync']) count(fs, name, false);
  for (const name of ['spawn', 'execFile']) count(childProcess, name, false);
  // The end of the pipe that opens the agent's gate.
  count(net.Socket.prototype, 'end', false, (data) => data === '\n');
  count(process, 'kill', false, (_, signal) => signal !== 0);
}
