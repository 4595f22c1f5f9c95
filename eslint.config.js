import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "max-len": ["error", 110] } },
  { ignores: ["web/"], languageOptions: { globals: globals.node } },
  { files: ["web/**"], languageOptions: { globals: globals.browser } },
];
