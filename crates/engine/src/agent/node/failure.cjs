// Says whose failure an exception is, and shows it with the user's own lines.

const { inspect } = require("node:util");

const MAX_CAUSES = 20;
/** The base classes of the errors of the `openai`, `@anthropic-ai/sdk` and `groq-sdk` packages. */
const PROVIDER_SDKS = ["OpenAIError", "AnthropicError", "GroqError"];
const PROVIDER_ERRORS = ["APIConnectionError", "AuthenticationError", "InternalServerError", "RateLimitError"];
/** The Vercel AI SDK's errors that are never the agent's fault. */
const VERCEL_ERRORS = /^(AI_LoadAPIKey|Gateway(Authentication|InternalServer|RateLimit|Timeout))Error$/;

/** @type {string | undefined} The provider's failure that ended a stream, unless a model has been asked since. */
let streamOutage;

/**
 * Prints the stack, and gives the message that ends the turn.
 * @param {unknown} error
 */
function failure(error) {
  const outage = outageOf(error);
  if (outage) return { outage };
  printStack(error);
  return { raised: summary(error) };
}

/**
 * The name of the provider's failure that caused this error, if one did. Its text is left out, as a
 * refusal of a key quotes part of the key.
 * @param {unknown} error
 */
function outageOf(error) {
  for (const cause of causes(error)) {
    const classes = classNames(cause);
    const kind = classes.find((name) => PROVIDER_ERRORS.includes(name));
    if (kind && classes.some((name) => PROVIDER_SDKS.includes(name))) return kind;
    if (VERCEL_ERRORS.test(cause?.name)) return String(cause.name);
    if (cause?.name === "AI_APICallError" && (cause.isRetryable || cause.statusCode === 401)) {
      return `${cause.name} (${cause.statusCode ?? "no connection"})`;
    }
  }
  return undefined;
}

/**
 * Notes how the latest stream ended, and says whether that was an outage. With no error, a model is asked again.
 * @param {unknown} [error]
 */
function noteStreamError(error) {
  streamOutage = outageOf(error);
  return streamOutage !== undefined;
}

function takeStreamOutage() {
  const outage = streamOutage;
  streamOutage = undefined;
  return outage;
}

/** @param {unknown} error */
function printStack(error) {
  const stacks = causes(error).map((cause) => (typeof cause?.stack === "string" ? cause.stack : summary(cause)));
  const lines = stacks.join("\nCaused by: ").split("\n");
  const isNoise = (/** @type {string} */ line) => /^\s+at .*\b(callsheet:|node:internal|node:async_hooks)/.test(line);
  console.error(lines.filter((line) => !isNoise(line)).join("\n"));
}

/** @param {any} error */
function summary(error) {
  // An AggregateError often says nothing of its own.
  const told = causes(error).find((cause) => cause?.message) ?? error;
  if (typeof told?.message !== "string") return inspect(told, { breakLength: Infinity });
  const name = told.name && told.name !== "Error" ? told.name : classNames(told)[0];
  return told.message ? `${name}: ${told.message}` : name;
}

/**
 * The error, and those that led to it.
 * @param {unknown} error
 * @returns {any[]}
 */
function causes(error) {
  /** @type {Set<any>} */
  const found = new Set([error]);
  for (const each of found) {
    for (const inner of [each?.cause, ...(Array.isArray(each?.errors) ? each.errors : [])]) {
      if (inner instanceof Error && found.size < MAX_CAUSES) found.add(inner);
    }
  }
  return [...found];
}

/** @param {unknown} error */
function classNames(error) {
  const names = [];
  for (let kind = Object.getPrototypeOf(error ?? {}); kind; kind = Object.getPrototypeOf(kind)) {
    names.push(String(kind.constructor?.name));
  }
  return names;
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
 * @param {import("./channel.cjs").Channel} channel
 */
function uncaught(error, channel) {
  if (!channel.isInTurn() || process.listenerCount("uncaughtException") > 1) return;
  printStack(error);
  console.error(`uncaught ${summary(error).split("\n")[0]}`);
  process.exit(1);
}

exports.failure = failure;
exports.noteStreamError = noteStreamError;
exports.printStack = printStack;
exports.summary = summary;
exports.takeStreamOutage = takeStreamOutage;
exports.uncaught = uncaught;
exports.unlessStuck = unlessStuck;
