// Work that a turn starts and does not await, such as a write in a timer. Its calls must be scored too.

const { createHook } = require("node:async_hooks");
const { setTimeout: sleep, setImmediate: nextLoop } = require("node:timers/promises");

const BACKGROUND_MS = 1000;
const POLL_MS = 2;

/** @type {Map<any, number>} The timers that this turn has started, and when. */
const timers = new Map();

createHook({
  init(_id, type, _trigger, resource) {
    if (type === "Timeout") timers.set(resource, performance.now());
  },
}).enable();

/** Call it as a turn starts. What it gives waits a moment for what the turn has left running. */
function watchBackground() {
  timers.clear();
  const before = openResources();
  return async () => {
    const deadline = performance.now() + BACKGROUND_MS;
    await nextLoop();
    while (performance.now() < deadline && (hasTimerBefore(deadline) || hasMoreThan(before))) {
      await sleep(POLL_MS);
    }
  };
}

/**
 * A timer for later, such as a timeout that was never cleared, is not worth the wait.
 * @param {number} deadline
 */
function hasTimerBefore(deadline) {
  for (const [timer, started] of timers) {
    if (!timer._destroyed && timer.hasRef() && started + timer._idleTimeout < deadline) return true;
  }
  return false;
}

/** @param {Map<string, number>} before */
function hasMoreThan(before) {
  return [...openResources()].some(([kind, count]) => count > (before.get(kind) ?? 0));
}

/** How many requests, sockets and processes of each kind keep Node running. */
function openResources() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const kind of process.getActiveResourcesInfo()) {
    if (kind !== "Timeout") counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return counts;
}

exports.watchBackground = watchBackground;
