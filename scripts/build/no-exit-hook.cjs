// Stands in for signal-exit, which would set signal handlers in every program that uses the library. Without it, a
// lock of proper-lockfile's that a dying process holds goes stale in five seconds.
const onExit = () => () => {};
module.exports = Object.assign(onExit, { onExit });
