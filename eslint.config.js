import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "max-len": ["error", 110] } },
  { ignores: ["web/!(build).js"], languageOptions: { globals: globals.node } },
  { files: ["web/*.js"], languageOptions: { globals: globals.browser } },
];
