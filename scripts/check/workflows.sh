#!/usr/bin/env bash
# Runs actionlint on each form of the workflows that `init` writes. It needs actionlint, and dist/, which `npm ci` builds.
set -euo pipefail
cli="$(cd "$(dirname "$0")/../.." && pwd)/dist/cli.js"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

git init --quiet "$work/clone"
cd "$work/clone"
node "$cli" init --findings >/dev/null
actionlint .github/workflows/threadplan{,-findings}.yml
node "$cli" init --findings --force --package "git+https://example.com/acme/threadplan.git#v0.1.0" >/dev/null
actionlint .github/workflows/threadplan{,-findings}.yml
node "$cli" init --findings --force --enterprise-server >/dev/null
actionlint .github/workflows/threadplan{,-findings}.yml
echo "actionlint accepts the workflows"
