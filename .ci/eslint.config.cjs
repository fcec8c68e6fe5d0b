// ESLint's recommended rules, with the globals that each kind of script has.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    files: ["target/ci/pages/*.js"],
    // The pages define a `name` and a `when` of their own, and use neither of the window's.
    languageOptions: { sourceType: "script", globals: { ...globals.browser, name: "off", when: "off" } },
  },
  // The prelude gives this to every script of tools.
  { files: ["**/tools.js"], languageOptions: { globals: { ToolError: "readonly" } } },
  { files: ["**/*.cjs", "**/*.mjs"], languageOptions: { globals: globals.node } },
];
