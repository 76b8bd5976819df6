#!/bin/sh
# Runs ESLint on the page's scripts. They share one scope, so it reads them as one file.
set -eu
cd "$(dirname "$0")/../../.."
folder=build/eslint
version=9.39.5

[ -d "$folder/$version" ] || {
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" \
    "eslint@$version" "@eslint/js@$version" globals@16.3.0
  mkdir "$folder/$version"
}
cat bindings/cli/investigate/page/*.js >"$folder/page.js"
cd "$folder"
cat >eslint.config.cjs <<'END'
module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { sourceType: "script", globals: require("globals").browser } },
];
END
node_modules/.bin/eslint --max-warnings 0 page.js
