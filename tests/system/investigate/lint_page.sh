#!/bin/sh
# Runs ESLint on the scripts of each page. They share one scope, so it reads them as one file.
set -eu
cd "$(dirname "$0")/../../.."
folder=build/eslint
version=9.39.5

[ -d "$folder/$version" ] || {
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" \
    "eslint@$version" "@eslint/js@$version" globals@16.3.0
  mkdir "$folder/$version"
}
for page in view live; do
  sed -n 's|^@include \(.*\.js\)$|bindings/console/\1|p' "bindings/console/$page/page.html" |
    xargs cat >"$folder/$page.js"
done
cd "$folder"
cat >eslint.config.cjs <<'END'
module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { sourceType: "script", globals: require("globals").browser } },
];
END
node_modules/.bin/eslint --max-warnings 0 view.js live.js
