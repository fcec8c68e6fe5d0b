// Takes the worker's modules from the first line of stdin, as a command line is no place for them.
{
  const builtIn = require;
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 10) {
    const chunk = Buffer.alloc(1 << 16);
    const length = builtIn("node:fs").readSync(0, chunk);
    if (length === 0) process.exit(1);
    chunks.push(chunk.subarray(0, length));
  }
  const setup = JSON.parse(Buffer.concat(chunks).toString());

  /** @type {Record<string, object>} */
  const modules = {};
  const load = (/** @type {string} */ name) => {
    if (name.startsWith("node:")) return builtIn(name);
    if (!(name in modules)) {
      const source = `'use strict';${setup[name]}\n//# sourceURL=callsheet:${name}`;
      new Function("require", "exports", source)(load, (modules[name] = {}));
    }
    return modules[name];
  };

  // The agent must not see what `node -e` adds, nor take itself for the main program.
  for (const name of ["require", "module", "exports", "__filename", "__dirname"]) {
    Reflect.deleteProperty(globalThis, name);
  }
  process.execArgv = [];
  process.argv = [process.execPath, process.execPath];
  load(setup.role === "check" ? "./check.cjs" : "./worker.cjs").main(setup);
}
