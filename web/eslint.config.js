// Covers all JavaScript in the repository, so it is run from the root: see `lint` in package.json.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/node_modules/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text: build nodes instead.",
        })),
      ],
    },
  },
  { ignores: ["web/src/**", "web/arcade/page/**"], languageOptions: { globals: globals.node } },
  // Tests hand functions to the page, so they see both sets of globals.
  {
    files: ["web/src/**", "web/test/**", "web/bench/**", "web/arcade/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["web/arcade/page/**"],
    languageOptions: { globals: { MODULE_BASE64: "readonly", HOME_ADDRESS: "readonly" } },
  },
];
