#!/usr/bin/env bash
# Runs threadplan in a fresh clone, with nothing on PATH but Deno and git. It needs the npm registry, which Deno takes
# from the machine's own configuration, so `npm test` leaves it out.
set -euo pipefail
. "$(dirname "$0")/source-copy.sh"
most_megabytes=100

mkdir "$work/bin" "$work/elsewhere"
ln -s "$root/node_modules/deno/deno" "$(command -v git)" "$work/bin"

# Running the tool must not need JSR, so that address is a closed local port.
export DENO_DIR="$work/cache" DENO_INSTALL_ROOT="$work/global" DENO_NO_UPDATE_CHECK=1 JSR_URL=http://127.0.0.1:9 NO_COLOR=1

# prints TEXT COMMAND...
prints() {
  if ! PATH="$work/bin" "${@:2}" >"$work/log" 2>&1 || ! grep -qF -- "$1" "$work/log"; then
    cat "$work/log"
    echo "Error: with only Deno and git, \"${*:2}\" failed or did not print \"$1\"." >&2
    exit 1
  fi
}

cd "$work/source"
prints "Verified at" deno task demo
prints "is valid" deno run -A src/cli.ts check plans/example.yaml
prints "threadplan" deno task install
cd "$work/elsewhere"
prints "Verified at" "$work/global/bin/threadplan" demo
prints '"tools":[{' "$work/global/bin/threadplan" mcp <<<'{"jsonrpc":"2.0","id":1,"method":"tools/list"}'

megabytes="$(du -sm "$DENO_DIR/npm" | cut -f1)"
if [ "$megabytes" -gt "$most_megabytes" ] || [ -e "$work/source/node_modules" ]; then
  echo "Error: Deno made node_modules or fetched over $most_megabytes MB ($megabytes). Is a package missing in src/deno.json?" >&2
  exit 1
fi
echo "With only Deno and git, the demo, the source and a global install run, on $megabytes MB of packages"
