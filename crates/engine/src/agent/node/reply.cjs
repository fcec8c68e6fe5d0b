// Turns what the function returns into the message that ends its turn.

const { toJson } = require("./channel.cjs");

const KEYS_BESIDE_REPLY = ["usage", "steps", "contexts"];

/**
 * @param {any} result
 * @param {number} maxLength
 */
async function readReply(result, maxLength) {
  const parts = isPlainObject(result) && "reply" in result ? result : { reply: result };
  const stray = Object.keys(parts).find((key) => key !== "reply" && !KEYS_BESIDE_REPLY.includes(key));
  if (stray !== undefined) {
    throw new TypeError(`\`${stray}\` cannot be returned beside \`reply\`, only ${KEYS_BESIDE_REPLY.join(", ")}`);
  }
  // A streaming SDK gives promises, which settle once the stream has been read. The first to fail is reported.
  const [text, usage, steps, contexts] = await Promise.all([
    textOf(parts.reply, maxLength),
    parts.usage,
    parts.steps,
    parts.contexts,
  ]);
  return { text, usage: countsOf(usage), steps, contexts };
}

/**
 * @param {any} promised
 * @param {number} maxLength
 * @returns {Promise<string>}
 */
async function textOf(promised, maxLength) {
  const reply = await promised;
  if (typeof reply === "string") return reply;
  if (Array.isArray(reply) || isPlainObject(reply)) return toJson(reply);
  if (reply?.[Symbol.asyncIterator] || typeof reply?.next === "function") return joined(reply, maxLength);
  throw new TypeError(`the function must return the reply as text, not ${kindOf(reply)}`);
}

/**
 * Stops once the reply is too long to be taken, as a generator may never end.
 * @param {AsyncIterable<unknown>} pieces
 * @param {number} maxLength
 */
async function joined(pieces, maxLength) {
  const decoder = new TextDecoder();
  let text = "";
  for await (const piece of pieces) {
    if (typeof piece === "string") text += piece;
    else if (piece instanceof Uint8Array) text += decoder.decode(piece, { stream: true });
    else throw new TypeError(`the pieces of a reply must be text, not ${kindOf(piece)}`);
    if (text.length > maxLength) break;
  }
  return text + decoder.decode();
}

/**
 * An SDK's usage object, with the cached tokens of Vercel's and LangChain's under OpenAI's names.
 * @param {any} usage
 */
function countsOf(usage) {
  const vercel = usage?.inputTokenDetails;
  const langChain = usage?.input_token_details;
  const cached_tokens = vercel?.cacheReadTokens ?? usage?.cachedInputTokens ?? langChain?.cache_read;
  const cache_write_tokens = vercel?.cacheWriteTokens ?? langChain?.cache_creation;
  if (cached_tokens === undefined && cache_write_tokens === undefined) return usage ?? null;
  return { ...usage, input_tokens_details: { cached_tokens, cache_write_tokens } };
}

/** @param {unknown} value */
function isPlainObject(value) {
  if (typeof value !== "object" || value === null) return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** @param {any} value */
function kindOf(value) {
  return value?.constructor?.name ?? String(value);
}

exports.readReply = readReply;
exports.isPlainObject = isPlainObject;
