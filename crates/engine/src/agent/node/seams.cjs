// The places in frameworks' files where the worker steps in. A file that no longer has its seam is left
// as it is: its tools are then not claimed, and Callsheet keeps their calls from the agent.

/** The global through which an edited file reaches the worker. */
const REGISTRY = "callsheet.seams";

/**
 * @typedef {object} Seam
 * @property {RegExp} file
 * @property {RegExp} find
 * @property {(hook: string) => string} replacement Is given the code that names `hook`. It adds no line.
 * @property {Function} hook
 */

/**
 * A seam that has each call of a top-level function go to `hook`, which gets the real one first.
 * @param {RegExp} file
 * @param {string} name
 * @param {(real: Function, ...args: any[]) => unknown} hook
 * @returns {Seam}
 */
function aroundFunction(file, name, hook) {
  const real = `${name}Itself`;
  return {
    file,
    // A comment's lines start with a star, so the samples in it are not found.
    find: new RegExp(`(?<=(?:^|[;{}])(?:export )?)(async )?function ${name}\\(`, "m"),
    replacement: (hook) => `function ${name}(...args) { return ${hook}(${real}, ...args) } $1function ${real}(`,
    hook,
  };
}

/**
 * Makes the hooks reachable, and gives the edits that call them.
 * @param {Seam[]} seams
 * @returns {import("./loader_hooks.cjs").Edit[]}
 */
function register(seams) {
  Object.defineProperty(globalThis, Symbol.for(REGISTRY), { value: seams.map((seam) => seam.hook) });
  return seams.map(({ file, find, replacement }, index) => {
    return { file, find, replacement: replacement(`globalThis[Symbol.for("${REGISTRY}")][${index}]`) };
  });
}

exports.aroundFunction = aroundFunction;
exports.register = register;
