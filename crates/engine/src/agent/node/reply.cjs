// Turns what the function returns into the message that ends its turn.

const { toJson } = require("./channel.cjs");

/**
 * @param {any} result
 * @param {number} maxLength
 */
async function readReply(result, maxLength) {
  const parts = isPlainObject(result) && "reply" in result ? result : { reply: result };
  // A streaming SDK gives promises, which settle once the stream has been read. The first to fail is reported.
  const [text, usage, steps, contexts] = await Promise.all([
    textOf(parts.reply, maxLength),
    parts.usage,
    parts.steps,
    parts.contexts,
  ]);
  // Callsheet names any key that does not belong here, and needs no value for that.
  const keys = Object.fromEntries(Object.keys(parts).map((key) => [key, null]));
  return { ...keys, reply: text, usage: countsOf(usage), steps, contexts };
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
  if (String(reply?.[Symbol.toStringTag]) === "Response") return responseText(reply, maxLength);
  if (reply?.[Symbol.asyncIterator] || typeof reply?.next === "function") return joined(reply, maxLength);
  throw new TypeError(`the function must return the reply as text, not ${kindOf(reply)}`);
}

/**
 * The reply in what a route handler returns: its body, or the text in a message stream of the Vercel AI SDK's.
 * @param {Response} response
 * @param {number} maxLength
 */
async function responseText(response, maxLength) {
  const isMessageStream = response.headers.has("x-vercel-ai-ui-message-stream");
  const isOtherStream =
    response.headers.has("x-vercel-ai-data-stream") || response.headers.get("content-type")?.includes("event-stream");
  const body = response.body ? await joined(response.body, maxLength) : "";
  if (!response.ok) throw new Error(`the response has the status ${response.status}: ${body}`);
  if (body.length > maxLength) return body;
  if (isMessageStream) return messageStreamText(body);
  if (isOtherStream) throw new TypeError("the response is a stream of unknown events: return the text in them");
  return body;
}

/**
 * All the text that the user would be shown, with a paragraph for each part.
 * @param {string} body
 */
function messageStreamText(body) {
  const parts = [""];
  for (const line of body.split("\n")) {
    const event = line.startsWith("data: {") ? JSON.parse(line.slice("data: ".length)) : {};
    if (event.type === "error") throw new Error(`the response's stream failed: ${event.errorText}`);
    if (event.type === "text-start") parts.push("");
    if (event.type === "text-delta") parts[parts.length - 1] += event.delta;
  }
  return parts.filter(Boolean).join("\n\n");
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
