// Sees each file that Node loads, as ES module or CommonJS, and edits those that hold a framework's seam.

const Module = require("node:module");
const { fileURLToPath } = require("node:url");
const { MessageChannel, receiveMessageOnPort } = require("node:worker_threads");

/** @typedef {{file: RegExp, find: RegExp, replacement: string}} Edit */

/**
 * Makes the edits that are for this file. It also runs on the loader's thread, so it uses nothing outside itself.
 * @param {Edit[]} edits
 * @param {string} place The file's path or URL.
 * @param {any} source
 */
function edited(edits, place, source) {
  const due = edits.filter((edit) => edit.file.test(place.replaceAll("\\", "/")));
  if (due.length === 0 || !source) return source;
  let text = typeof source === "string" ? source : new TextDecoder().decode(source);
  // A file can pass both loaders.
  if (text.includes("callsheet.seams")) return source;
  for (const edit of due) text = text.replace(edit.find, edit.replacement);
  return text;
}

/** The hooks of a Node that runs them on another thread. */
const THREAD_HOOKS = `
  const edited = ${edited};
  let edits, port;
  export function initialize(data) {
    ({ edits, port } = data);
  }
  export async function load(url, context, next) {
    port?.postMessage(url);
    const loaded = await next(url, context);
    return { ...loaded, source: edited(edits, url, loaded.source) };
  }`;

/**
 * Starts to watch, and gives a function that lists the files loaded so far.
 * @param {Edit[]} edits
 * @returns {() => string[]}
 */
function hookLoaders(edits) {
  /** @type {Set<string>} */
  const places = new Set();
  const { port1, port2 } = new MessageChannel();

  // Before 24.12, hooks on the main thread break those on another, which a TypeScript loader may have.
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 24 || (major === 24 && minor >= 12)) {
    Module.registerHooks({
      load(url, context, next) {
        places.add(url);
        const loaded = next(url, context);
        return { ...loaded, source: edited(edits, url, loaded.source) };
      },
    });
  } else {
    const hooks = `data:text/javascript,${encodeURIComponent(THREAD_HOOKS)}`;
    Module.register(hooks, { data: { edits, port: port2 }, transferList: [port2] });
  }

  /** @type {any} */
  const commonJs = Module.prototype;
  const compile = commonJs._compile;
  commonJs._compile = function (
    /** @type {string} */ source,
    /** @type {string} */ file,
    /** @type {any[]} */ ...rest
  ) {
    places.add(file);
    return compile.call(this, edited(edits, file, source), file, ...rest);
  };

  return () => {
    for (let sent; (sent = receiveMessageOnPort(port1));) places.add(sent.message);
    // The cache also has the JSON files, which are not compiled.
    const all = [...places, ...Object.keys(Reflect.get(Module, "_cache"))];
    return all.map((place) => (place.startsWith("file:") ? fileURLToPath(place) : place));
  };
}

exports.hookLoaders = hookLoaders;
