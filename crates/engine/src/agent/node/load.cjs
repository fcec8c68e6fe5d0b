// Imports the user's function, and says where that failed.

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { summary } = require("./failure.cjs");

const CODE_FILE = /\.[cm]?[jt]sx?$/;
const TYPESCRIPT_FILE = /\.[cm]?tsx?$/;
const PROMPT_FILE = /\.(md|txt|prompt|j2|jinja2?|hbs|mustache|ya?ml|toml)$/;
const INSTALL_TSX = "install tsx in the agent's project (npm install --save-dev tsx)";
/** How Node fails at TypeScript that needs more than its types taken out. */
const NEEDS_A_LOADER = /^ERR_(UNSUPPORTED_(TYPESCRIPT|NODE_MODULES_TYPE|DIR_IMPORT)|UNKNOWN_FILE_EXTENSION)/;
/** How many files are searched for a syntax error, each by a process of its own. */
const MAX_SYNTAX_CHECKS = 20;

let usesTsx = false;

/** @param {string} target Such as `agent.ts:respond`. */
function partsOf(target) {
  const colon = target.lastIndexOf(":");
  return { source: target.slice(0, colon), name: target.slice(colon + 1) };
}

/**
 * Has the project's own tsx load a TypeScript agent. Without one, it is left to Node.
 * @param {string} target
 */
async function prepareTypeScript(target) {
  const { source } = partsOf(target);
  if (!TYPESCRIPT_FILE.test(source)) return;
  let tsx;
  try {
    tsx = Module.createRequire(path.resolve(source)).resolve("tsx");
  } catch {
    return;
  }
  await import(pathToFileURL(tsx).href);
  usesTsx = true;
}

/**
 * Imports a package ahead of the agent, if it has only ES modules. Where CommonJS code requires such a
 * package, most versions of Node show the hooks only its first file.
 * @param {string} name
 * @param {string} target
 */
async function importAhead(name, target) {
  const requireThere = Module.createRequire(path.resolve(partsOf(target).source));
  try {
    if (requireThere(`${name}/package.json`).type === "module")
      await import(pathToFileURL(requireThere.resolve(name)).href);
  } catch {
    // The agent does not have the package, or its own import will report what is wrong with it.
  }
}

/**
 * @param {string} target
 * @returns {Promise<{respond: Function, owner: unknown}>}
 */
async function loadFunction(target) {
  const { source, name } = partsOf(target);
  const isFile = CODE_FILE.test(source);
  if (isFile && !fs.existsSync(source)) throw new Error(`there is no file ${source} beside the agent file`);
  const loaded = await import(isFile ? pathToFileURL(source).href : source);

  // Node cannot name every export of a CommonJS module, and then has them under `default`.
  const steps = name.split(".");
  const isUnderDefault = !(steps[0] in loaded) || (steps[0] === "default" && loaded.default?.__esModule);
  let owner;
  let found = isUnderDefault ? loaded.default : loaded;
  for (const step of steps) [owner, found] = [found, found?.[step]];
  if (found === undefined) throw new Error(`${source} does not export \`${name}\``);
  if (typeof found !== "function") throw new TypeError(`\`${name}\` is not a function`);
  return { respond: found, owner };
}

/**
 * The cause of a failed import, with its place and what to do.
 * @param {any} error
 * @param {string} target
 * @param {string[]} files Those that were loaded.
 */
function importFailure(error, target, files) {
  const { source } = partsOf(target);
  let cause = summary(error).split("\nRequire stack:")[0].replaceAll("\n", " ");
  const place = ownPlace(String(error?.stack)) ?? (error instanceof SyntaxError ? syntaxErrorPlace(files) : undefined);
  if (place) cause += ` (${place})`;

  const isMissing = /MODULE_NOT_FOUND$/.test(error?.code);
  if (isMissing && /Cannot find (package|module '[\w@][^:])/.test(cause)) {
    return `${cause}; install the agent's packages, as with npm install`;
  }
  const isUnread = isMissing || error instanceof SyntaxError || NEEDS_A_LOADER.test(error?.code);
  if (TYPESCRIPT_FILE.test(source) && !usesTsx && isUnread) {
    if (process.features.typescript) return `${cause}; for more TypeScript than Node reads by itself, ${INSTALL_TSX}`;
    return `${cause}; Node ${process.versions.node} cannot read TypeScript: ${INSTALL_TSX}, or use Node 22.18 or later`;
  }
  if (/^ERR_UNKNOWN_FILE_EXTENSION/.test(error?.code) && TYPESCRIPT_FILE.test(cause)) {
    return `${cause}; to import TypeScript, give ${source} the ending .ts, and ${INSTALL_TSX}`;
  }
  return cause;
}

/**
 * The first line of the user's own that a stack names.
 * @param {string} stack
 */
function ownPlace(stack) {
  for (const [, place, line] of stack.matchAll(/(?:^|\(|at (?:async )?)((?:file:|\/|[A-Z]:\\).*?):(\d+)/gm)) {
    const file = place.startsWith("file:") ? fileURLToPath(place) : place;
    if (isOwn(file)) return `${path.basename(file)}, line ${line}`;
  }
  return undefined;
}

/**
 * An ES module's syntax error has no place, but `node --check` prints one.
 * @param {string[]} files
 */
function syntaxErrorPlace(files) {
  const { spawnSync } = require("node:child_process");
  const scripts = files.filter((file) => /\.m?js$/.test(file) && isOwn(file));
  for (const file of scripts.reverse().slice(0, MAX_SYNTAX_CHECKS)) {
    const input = fs.readFileSync(file);
    const { stderr } = spawnSync(process.execPath, ["--check", "--input-type=module"], { input, encoding: "utf8" });
    const line = /^\[stdin\]:(\d+)/m.exec(stderr)?.[1];
    if (line) return `${path.basename(file)}, line ${line}`;
  }
  return undefined;
}

/**
 * Whether a file is the user's, and not an installed package's.
 * @param {string} file
 */
function isOwn(file) {
  if (!path.isAbsolute(file) || file.split(path.sep).includes("node_modules")) return false;
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** Gives a set that collects the prompt and settings files that are read from now on. */
function watchPrompts() {
  /** @type {Set<string>} */
  const opened = new Set();
  /** @type {[any, string][]} */
  const readers = [
    [fs, "readFileSync"],
    [fs, "readFile"],
    [fs.promises, "readFile"],
  ];
  for (const [owner, name] of readers) {
    owner[name] = new Proxy(owner[name], {
      apply(read, self, args) {
        const file = args[0] instanceof URL && args[0].protocol === "file:" ? fileURLToPath(args[0]) : args[0];
        if (typeof file === "string" && PROMPT_FILE.test(file)) opened.add(path.resolve(file));
        return Reflect.apply(read, self, args);
      },
    });
  }
  Module.syncBuiltinESMExports();
  return opened;
}

exports.importAhead = importAhead;
exports.importFailure = importFailure;
exports.isOwn = isOwn;
exports.loadFunction = loadFunction;
exports.prepareTypeScript = prepareTypeScript;
exports.watchPrompts = watchPrompts;
