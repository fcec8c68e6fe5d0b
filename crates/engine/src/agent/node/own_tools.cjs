// The agent's own tools, whose bodies go through the worker. Callsheet decides what each call does: the
// world answers a mocked tool, a live one's body runs, and any other stops the run.

const { AsyncLocalStorage } = require("node:async_hooks");
const { leadsToWorld } = require("./bodies.cjs");
const { toJson } = require("./channel.cjs");
const { summary } = require("./failure.cjs");
const { isPlainObject } = require("./reply.cjs");

/** @typedef {(value: unknown, names: Set<string>) => boolean} WorldTest */
/**
 * @typedef {object} ToolDetails
 * @property {Record<string, any>} properties The arguments that the tool's schema names.
 * @property {string[]} required
 * @property {boolean} takes_others Whether the schema says that there may be more.
 * @property {boolean} [is_recorded]
 */

/** The tool whose live body is running. */
const runningLive = new AsyncLocalStorage();

class OwnTools {
  /**
   * @param {import("./channel.cjs").Channel} channel
   * @param {Record<string, "mocked" | "live">} suiteTools
   * @param {Record<string, ToolDetails>} toolDetails
   */
  constructor(channel, suiteTools, toolDetails) {
    this.channel = channel;
    this.suiteTools = suiteTools;
    this.toolDetails = toolDetails;
    /** @type {object | undefined} The request for approval at which a framework has paused in this turn. */
    this.paused = undefined;
    /** @type {Map<string, object>} Claims that stay true, and that no later trial would make again. */
    this.lasting = new Map();
    /** @type {Set<string>} The claims of this turn, as JSON. */
    this.claimed = new Set();
    /** @type {Set<string>} The calls that this trial has no approval for, which a framework may ask about again. */
    this.unanswered = new Set();
    /** @type {Set<string>} The ids of this trial's calls that have reached a body, or are known to be refused. */
    this.settled = new Set();
    /** @type {import("./tools.cjs").Contract[]} The suite's mocked tools. */
    this.contracts = [];
    /** @type {string | undefined} */
    this.conversation = undefined;
    /** @type {WeakSet<object>} The errors that were given to the agent in place of a result. */
    this.errors = new WeakSet();
    /** @type {WorldTest | undefined} Set once the function has asked for a way to the world in this trial. */
    this.isWorld = undefined;
  }

  /** @param {import("./tools.cjs").Contract[]} contracts */
  startTurn(contracts) {
    this.contracts = contracts;
    if (this.conversation !== this.channel.conversation) {
      this.unanswered.clear();
      this.settled.clear();
      this.isWorld = undefined;
    }
    this.conversation = this.channel.conversation;
    this.paused = undefined;
    this.claimed.clear();
    for (const claim of this.lasting.values()) this.claim(claim);
  }

  /**
   * Tells Callsheet what is known of the tools, before the model is asked. Outside a turn it does nothing.
   * @param {object} claim
   */
  claim(claim) {
    const text = toJson(claim);
    if (!this.channel.isInTurn() || this.claimed.has(text)) return;
    this.claimed.add(text);
    this.channel.ask({ claim });
  }

  /**
   * Says that a framework is about to call its model, and will itself run or hold back these tools.
   * @param {string[]} swapped
   */
  startLoop(swapped) {
    if (swapped.length > 0 && this.channel.isInTurn()) this.channel.ask({ claim: { in_loop: swapped } });
  }

  /**
   * Makes a claim for this trial and all later ones.
   * @param {object} claim
   */
  claimForGood(claim) {
    this.lasting.set(toJson(claim), claim);
    this.claim(claim);
  }

  /**
   * Stands in for a tool's body. It gives a promise only if a live body does.
   * @param {string} tool
   * @param {unknown} args
   * @param {() => any} body
   * @returns {any}
   */
  call(tool, args, body) {
    // An agent may use a live tool as it is imported, to build an index for one.
    if (this.suiteTools[tool] === "live" && this.channel.conversation === undefined) return body();
    const answer = this.channel.ask({ own_call: { tool, args: toJson(args ?? {}) } });
    if (answer.error?.kind === "failed" && this.toolDetails[tool].is_recorded) throwIfThrown(answer.error.message);
    if (!("run" in answer)) return "result" in answer ? answer.result : this.asError(answer);

    // A fault that comes after the commit takes the place of what the body gave.
    const returned = (/** @type {unknown} */ result) => {
      const late = this.channel.ask({ ran: { id: answer.run, result: recordable(result) } });
      return "error" in late ? this.asError(late) : result;
    };
    const threw = (/** @type {unknown} */ error) => {
      const late = this.channel.ask({ ran: { id: answer.run, raised: summary(error) } });
      if ("error" in late) return this.asError(late);
      throw error;
    };
    let result;
    try {
      result = runningLive.run(tool, body);
    } catch (error) {
      return threw(error);
    }
    return typeof result?.then === "function" ? result.then(returned, threw) : returned(result);
  }

  /**
   * The same, for a framework. Its bodies may yield results on the way, of which the last counts.
   * @param {string} tool
   * @param {unknown} args
   * @param {Function} body It is only looked at.
   * @param {() => any} run
   */
  async callInFramework(tool, args, body, run) {
    if (this.isWorld && this.suiteTools[tool] === "mocked" && leadsToWorld(body, this.isWorld)) return run();
    return this.call(tool, args, async () => {
      const result = await run();
      if (!result?.[Symbol.asyncIterator]) return result;
      const pieces = result[Symbol.asyncIterator]();
      for (let last; ;) {
        const { value, done } = await pieces.next();
        if (done) return value ?? last;
        last = value;
      }
    });
  }

  /**
   * The arguments as the model sent them. The framework's own also hold defaults and what a schema has
   * transformed, and are used only to mend a type, as of "42" into 42.
   * @param {string} tool
   * @param {unknown} sent An object, or its JSON. It is undefined where it is not known.
   * @param {any} validated
   */
  asSent(tool, sent, validated) {
    const args = typeof sent === "string" ? parsed(sent) : sent;
    if (!isPlainObject(args)) return validated;
    const mended = { ...args };
    for (const [name, schema] of Object.entries(this.toolDetails[tool]?.properties ?? {})) {
      const type = schema?.type === "integer" ? "number" : schema?.type;
      if (name in mended && typeof mended[name] !== type && typeof validated?.[name] === type) {
        mended[name] = validated[name];
      }
    }
    return mended;
  }

  /**
   * Whether this tool's call is already being recorded, further up the stack.
   * @param {string} tool
   */
  isRunning(tool) {
    return runningLive.getStore() === tool;
  }

  /**
   * The user's answer to a framework's request for approval, or null if it should pause as it really does.
   * @param {string} tool
   * @param {unknown} args
   * @param {string} callId
   * @returns {boolean | null}
   */
  approve(tool, args, callId) {
    const approval = { tool, args: toJson(args ?? {}) };
    const call = toJson([callId, approval]);
    if (this.unanswered.has(call)) return null;
    const granted = this.channel.ask({ approval }).granted ?? null;
    if (granted === null) {
      this.unanswered.add(call);
      this.paused = approval;
    }
    return granted;
  }

  /**
   * Has Callsheet say what the case lacks, if a pause for approval has left the function with no reply.
   * @param {any} result
   */
  explainPause(result) {
    const reply = isPlainObject(result) && "reply" in result ? result.reply : result;
    if (this.paused && (reply === undefined || reply === null)) {
      this.channel.ask({ approval: { ...this.paused, needed: true } });
    }
  }

  /**
   * Says that the framework makes a call's result itself, so that the world will not get the call.
   * @param {string} tool
   */
  refuse(tool) {
    this.channel.ask({ claim: { refused: [tool] } });
  }

  /**
   * Stops the run, since no verdict on this agent could be trusted. It does not return.
   * @param {string} why
   */
  unfit(why) {
    this.channel.send({ unfit: why });
    this.channel.receive();
    process.exit(1);
  }

  /**
   * A tool's error is a value for the agent. Only a fault of the connection is thrown, as a real one would be.
   * @param {{error: {kind: string, message: string}, transport?: boolean}} answer
   */
  asError({ error, transport }) {
    if (transport) {
      const name = error.kind.startsWith("timeout") ? "TimeoutError" : "ConnectionError";
      throw Object.assign(new Error(error.message), { name });
    }
    const given = { error };
    this.errors.add(given);
    return given;
  }
}

/**
 * Throws a recorded error again, if it was recorded as `SomeError: text`.
 * @param {string} recorded
 */
function throwIfThrown(recorded) {
  const [, name, text] = /^(\w*(?:Error|Exception))(?:: (.*))?$/s.exec(recorded) ?? [];
  if (name === undefined) return;
  const kinds = [RangeError, ReferenceError, SyntaxError, TypeError, URIError];
  const Kind = kinds.find((kind) => kind.name === name) ?? Error;
  throw Object.assign(new Kind(text), { name });
}

/**
 * What a live body returned, as JSON. A value with a cycle must not fail the agent.
 * @param {unknown} result
 */
function recordable(result) {
  try {
    return JSON.parse(toJson(result));
  } catch {
    return require("node:util").inspect(result);
  }
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

exports.OwnTools = OwnTools;
