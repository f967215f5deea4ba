// Run from the repository's root, so that it covers the examples and shared tests too.

import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["**/dist", "**/target", ".tools"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.{ts,mts,cts}"], extends: [typescript.configs.recommended] },
  {
    files: ["node/lib/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
