import css from "@eslint/css";
import js from "@eslint/js";
import html from "@html-eslint/eslint-plugin";
import globals from "globals";

export default [
  {
    files: ["*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "max-lines-per-function": ["error", 70],
      "no-shadow": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "prefer-const": "error",
    },
  },
  {
    files: ["*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      // The variables are in theme.css, and this rule sees one file at a time.
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      // A browser without these shows its usual scroll bars.
      "css/use-baseline": ["error", { allowProperties: ["scrollbar-color", "scrollbar-width"] }],
    },
  },
  {
    files: ["*.html"],
    language: "html/html",
    plugins: { html },
    rules: {
      "html/no-abstract-roles": "error",
      "html/no-duplicate-attrs": "error",
      "html/no-duplicate-id": "error",
      "html/no-invalid-role": "error",
      "html/no-obsolete-tags": "error",
      "html/no-positive-tabindex": "error",
      "html/require-button-type": "error",
      "html/require-input-label": "error",
    },
  },
  {
    // The others are fragments of it.
    files: ["shell.html"],
    rules: {
      "html/require-doctype": "error",
      "html/require-lang": "error",
      "html/require-title": "error",
    },
  },
];
