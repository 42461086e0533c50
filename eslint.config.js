import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/.venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["src/web/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["src/web/**"], languageOptions: { globals: globals.node } },
  // These hand functions to the page.
  { files: ["tests/browser/**"], languageOptions: { globals: globals.browser } },
];
