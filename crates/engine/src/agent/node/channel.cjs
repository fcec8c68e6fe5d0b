// The worker's end of the pipes. `worker/channel.rs` has the other end, and the protocol.
//
// It blocks while it waits for an answer. So a wrapped function that is not async stays so, and a claim
// is known before the framework's next line runs.

const { AsyncLocalStorage } = require("node:async_hooks");
const fs = require("node:fs");

const NEWLINE = 10;

/** The conversation that the running code was started for. It follows promises and timers. */
const startedFor = new AsyncLocalStorage();

class Channel {
  /** @param {string} endOfLog */
  constructor(endOfLog) {
    this.endOfLog = endOfLog;
    const [incoming, outgoing] = takeStandardStreams();
    this.incoming = incoming;
    this.outgoing = outgoing;
    this.buffer = Buffer.alloc(1 << 16);
    /** @type {string | undefined} The conversation whose turn it is. */
    this.conversation = undefined;
  }

  /** @param {object} message */
  send(message) {
    fs.writeFileSync(this.outgoing, toJson(message) + "\n");
  }

  /** @returns {any} */
  receive() {
    const chunks = [];
    while (chunks.at(-1)?.at(-1) !== NEWLINE) {
      const length = fs.readSync(this.incoming, this.buffer);
      if (length === 0) process.exit(0);
      chunks.push(Buffer.from(this.buffer.subarray(0, length)));
    }
    return JSON.parse(Buffer.concat(chunks).toString());
  }

  /** Whether the running code belongs to the turn that is being played. */
  isInTurn() {
    const isOwn = (startedFor.getStore() ?? this.conversation) === this.conversation;
    return this.conversation !== undefined && isOwn;
  }

  /**
   * Sends a message in a turn, and gives the answer.
   * @param {object} message
   */
  ask(message) {
    // Work that an earlier trial left running must not reach this trial's world.
    if (!this.isInTurn()) {
      throw new Error("a tool was called outside a turn: as the agent was imported, or by a finished trial");
    }
    this.send(message);
    return this.receive();
  }

  /**
   * @template T
   * @param {string} conversation
   * @param {() => T} work
   */
  startTurn(conversation, work) {
    this.conversation = conversation;
    return startedFor.run(conversation, work);
  }

  /** @param {object} message */
  endTurn(message) {
    this.conversation = undefined;
    fs.writeFileSync(2, this.endOfLog);
    this.send(message);
  }
}

/** Takes stdin and stdout for the channel, and gives their descriptors. What the agent prints goes to stderr. */
function takeStandardStreams() {
  let taken = [0, 1];
  if (fs.existsSync("/dev/fd/1")) {
    // Node has no `dup2`, but a file that is opened gets the lowest descriptor that is free.
    taken = [fs.openSync("/dev/fd/0", "r"), fs.openSync("/dev/fd/1", "w")];
    fs.closeSync(0);
    fs.openSync("/dev/null", "r");
    fs.closeSync(1);
    fs.openSync("/dev/fd/2", "w");
  } else {
    process.stdout.write = process.stderr.write.bind(process.stderr);
  }
  // Output that waited in a queue would end up in the next trial's log.
  for (const stream of [process.stdout, process.stderr]) {
    Reflect.get(stream, "_handle")?.setBlocking?.(true);
  }
  return taken;
}

/**
 * JSON that Callsheet can read, also of a BigInt or of half a surrogate pair.
 * @param {unknown} value
 */
function toJson(value) {
  const text = JSON.stringify(value, (_, part) => {
    if (typeof part === "bigint") return Number.isSafeInteger(Number(part)) ? Number(part) : String(part);
    return typeof part === "string" ? part.toWellFormed() : part;
  });
  return text ?? "null";
}

exports.Channel = Channel;
exports.toJson = toJson;
