// Runs the user's function, a turn at a time. It needs only Node's own modules.

const Module = require("node:module");
const { setImmediate: nextLoop } = require("node:timers/promises");
const { argumentsFor, checkParameters } = require("./arguments.cjs");
const { watchBackground } = require("./background.cjs");
const { Channel } = require("./channel.cjs");
const { failure, printStack, summary } = require("./failure.cjs");
const { importFailure, isOwn, loadFunction, prepareTypeScript, watchPrompts } = require("./load.cjs");
const { hookLoaders } = require("./loader_hooks.cjs");
const { readReply } = require("./reply.cjs");
const { toolsFor } = require("./tools.cjs");

/** Frameworks are deep, and Node's ten frames would not reach the user's own. */
const STACK_FRAMES = 40;

/** @param {any} setup */
async function main(setup) {
  const channel = new Channel(setup.end_of_log);
  Error.stackTraceLimit = STACK_FRAMES;
  const respond = await start(setup, channel);
  process.on("uncaughtException", (error) => uncaught(error, channel));
  for (;;) {
    // After a failed import this waits to be killed. To exit before the message is read would look like a death.
    const request = channel.receive();
    if (!respond) return;
    // Connections that were closed during the wait are noticed before the agent tries them.
    await nextLoop();
    const turn = channel.startTurn(request.conversation_id, async () => {
      const backgroundEnded = watchBackground();
      try {
        const result = await respond(argumentsFor(request, toolsFor(request.tools, channel)));
        return await readReply(result, setup.max_reply);
      } finally {
        await backgroundEnded();
      }
    });
    channel.endTurn(await unlessStuck(turn).then((reply) => ({ reply }), failure));
  }
}

/**
 * Imports the function, and tells Callsheet how that went.
 * @param {any} setup
 * @param {Channel} channel
 */
async function start(setup, channel) {
  /** @type {() => string[]} */
  let loadedFiles = () => [];
  try {
    if (!Module.register) throw new Error(`Node ${process.versions.node} is too old: use 20.6 or later`);
    const prompts = setup.probe ? watchPrompts() : [];
    prepareTypeScript(setup.target);
    loadedFiles = hookLoaders([]);
    const { respond, owner } = await unlessStuck(loadFunction(setup.target));
    checkParameters(respond, setup.keys);
    channel.endTurn({ ready: setup.probe ? [...loadedFiles(), ...prompts].filter(isOwn) : [] });
    return respond.bind(owner);
  } catch (error) {
    channel.endTurn({ raised: importFailure(error, setup.target, loadedFiles()) });
    return undefined;
  }
}

/**
 * Fails work that waits for what can never come. Node would otherwise exit without a word.
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
function unlessStuck(work) {
  return new Promise((resolve, reject) => {
    const stuck = () => reject(new Error("it awaits a promise that nothing can settle"));
    process.once("beforeExit", stuck);
    work.then(resolve, reject).finally(() => process.off("beforeExit", stuck));
  });
}

/**
 * Dies as Node would, since the function may still be running. But what an earlier trial left behind does
 * not fail this one, and an agent with a handler of its own lives on.
 * @param {Error} error
 * @param {Channel} channel
 */
function uncaught(error, channel) {
  if (!channel.isInTurn() || process.listenerCount("uncaughtException") > 1) return;
  printStack(error);
  console.error(`uncaught ${summary(error).split("\n")[0]}`);
  process.exit(1);
}

exports.main = main;
