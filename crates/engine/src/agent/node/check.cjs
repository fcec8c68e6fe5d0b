// Runs the functions of `custom` checks, a call at a time. Callsheet reads what they return.

const { setImmediate: nextLoop } = require("node:timers/promises");
const { checkParameters } = require("./arguments.cjs");
const { Channel, toJson } = require("./channel.cjs");
const { printStack, uncaught, unlessStuck } = require("./failure.cjs");
const { importFailure, loadFunction, prepareTypeScript } = require("./load.cjs");

/** Promises, `JSON.stringify` and `console.log` look for these in any object. */
const PROBED = ["then", "toJSON", "href"];

/** @type {Map<string, Function>} By target. */
const loaded = new Map();

/** @param {any} setup */
async function main(setup) {
  const channel = new Channel(setup.end_of_log);
  const folder = process.cwd();
  await prepareTypeScript(setup.target);
  // A failure here comes again at the call, and is reported then.
  await unlessStuck(functionOf(setup.target, setup.keys)).catch(() => {});
  channel.endTurn({ ready: [] });
  process.on("uncaughtException", (error) => uncaught(error, channel));
  for (let call = 0; ; call++) {
    const { target, evidence } = channel.receive();
    process.chdir(folder);
    const timersBefore = timerCount();
    const outcome = await channel.startTurn(String(call), () => outcomeOf(target, evidence, setup.keys));
    // A rejection that the function left unhandled ends the worker here, before its answer counts.
    await nextLoop();
    channel.endTurn({ reply: { outcome, is_spent: timerCount() > timersBefore } });
  }
}

/**
 * @param {string} target
 * @param {string[]} inputs
 */
async function functionOf(target, inputs) {
  if (!loaded.has(target)) {
    const { respond, owner } = await loadFunction(target);
    checkParameters(respond, inputs);
    loaded.set(target, respond.bind(owner));
  }
  return /** @type {Function} */ (loaded.get(target));
}

/**
 * @param {string} target
 * @param {any} evidence
 * @param {string[]} inputs
 */
async function outcomeOf(target, evidence, inputs) {
  /** @type {string | undefined} */
  let unseen;
  const given = inputsFor(evidence, inputs, (name) => (unseen ??= name));
  let outcome;
  try {
    const result = await unlessStuck(functionOf(target, inputs).then((check) => check(given)));
    outcome = { returned: JSON.parse(toJson(result)) };
  } catch (error) {
    printStack(error);
    outcome = { raised: importFailure(error, target, []) };
  }
  // This stands even if the function caught the error, and went on without the input.
  return unseen ? { unseen } : outcome;
}

/**
 * The one object that a function is given. A misspelt input throws, since `undefined` would pass many a test.
 * @param {any} evidence
 * @param {string[]} inputs
 * @param {(name: string) => void} wantsUnseen
 */
function inputsFor(evidence, inputs, wantsUnseen) {
  const given = { ...evidence.given };
  for (const name of Object.keys(evidence.unseen)) {
    const get = () => {
      wantsUnseen(name);
      throw new Error(`\`${name}\` was not seen`);
    };
    // Most agents have no contexts, so `...rest` alone does not ask for them.
    Object.defineProperty(given, name, { get, enumerable: name !== "contexts" });
  }
  return new Proxy(given, {
    get(target, key) {
      if (key === Symbol.toPrimitive) {
        throw new TypeError("the function is given an object, not text: write its parameters as ({ reply })");
      }
      if (typeof key === "string" && !(key in target) && !PROBED.includes(key)) {
        throw new TypeError(`the function reads \`${key}\`, but is given only ${inputs.join(", ")}`);
      }
      return Reflect.get(target, key);
    },
  });
}

function timerCount() {
  return process.getActiveResourcesInfo().filter((kind) => kind === "Timeout" || kind === "Immediate").length;
}

exports.main = main;
