// Runs the user's function, a turn at a time. It needs only Node's own modules.

const Module = require("node:module");
const { setImmediate: nextLoop } = require("node:timers/promises");
const { argumentsFor, checkParameters } = require("./arguments.cjs");
const { watchBackground } = require("./background.cjs");
const { Channel } = require("./channel.cjs");
const { failure, takeStreamOutage, uncaught, unlessStuck } = require("./failure.cjs");
const { importAhead, importFailure, isOwn, loadFunction, prepareTypeScript, watchPrompts } = require("./load.cjs");
const { hookLoaders } = require("./loader_hooks.cjs");
const { OwnTools } = require("./own_tools.cjs");
const { readReply } = require("./reply.cjs");
const { register } = require("./seams.cjs");
const { toolsFor, worldTest } = require("./tools.cjs");

const FRAMEWORKS = [require("./swap_vercel.cjs"), require("./swap_openai_agents.cjs"), require("./swap_langchain.cjs")];

/** Frameworks are deep, and Node's ten frames would not reach the user's own. */
const STACK_FRAMES = 40;

/** @param {any} setup */
async function main(setup) {
  const channel = new Channel(setup.end_of_log);
  Error.stackTraceLimit = STACK_FRAMES;
  const own = new OwnTools(channel, setup.own_tools, setup.tool_details);
  const respond = await start(setup, own);
  process.on("uncaughtException", (error) => uncaught(error, channel));
  for (;;) {
    // After a failed import this waits to be killed. To exit before the message is read would look like a death.
    const request = channel.receive();
    if (!respond) return;
    // Connections that were closed during the wait are noticed before the agent tries them.
    await nextLoop();
    const turn = channel.startTurn(request.conversation_id, async () => {
      const backgroundEnded = watchBackground();
      own.startTurn(request.tools);
      try {
        const result = await respond(given(request, own));
        own.explainPause(result);
        return await readReply(result, setup.max_reply);
      } finally {
        await backgroundEnded();
      }
    });
    /** @type {any} */
    const outcome = await unlessStuck(turn).then((reply) => ({ reply }), failure);
    // A stream that its provider broke off leaves an empty or a partial reply, or an error with no cause.
    const outage = takeStreamOutage();
    channel.endTurn(outage ? { outage } : outcome);
  }
}

/**
 * What the function is given for a turn.
 * @param {any} request
 * @param {OwnTools} own
 */
function given(request, own) {
  return argumentsFor(request, toolsFor(own), (key, isByName) => {
    own.isWorld = worldTest(request.tools_url);
    // This shows that calls can be seen. Unlike picking a tool, it does not vouch for them.
    if (isByName && key !== "request") own.claim({ urls: true });
  });
}

/**
 * Imports the function, and tells Callsheet how that went.
 * @param {any} setup
 * @param {OwnTools} own
 */
async function start(setup, own) {
  const { channel } = own;
  /** @type {() => string[]} */
  let loadedFiles = () => [];
  try {
    if (!Module.register) throw new Error(`Node ${process.versions.node} is too old: use 20.6 or later`);
    const prompts = setup.probe ? watchPrompts() : [];
    await prepareTypeScript(setup.target);
    loadedFiles = hookLoaders(setup.swap ? register(FRAMEWORKS.flatMap((each) => each.seams(own))) : []);
    if (setup.swap) await importAhead("ai", setup.target);
    const { respond, owner } = await unlessStuck(loadFunction(setup.target));
    checkParameters(respond, setup.keys, [...setup.keys, "request"]);
    channel.endTurn({ ready: setup.probe ? [...loadedFiles(), ...prompts].filter(isOwn) : [] });
    return respond.bind(owner);
  } catch (error) {
    channel.endTurn({ raised: importFailure(error, setup.target, loadedFiles()) });
    return undefined;
  }
}

exports.main = main;
