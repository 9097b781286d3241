#!/usr/bin/env bash
# The MCP Inspector's command line lists and calls every tool, on the demo's pull request, through the .mcp.json that
# `init` writes. It needs the registry, and dist/, which `npm ci` builds.
set -euo pipefail
cli="$(cd "$(dirname "$0")/../.." && pwd)/dist/cli.js"
work="$(mktemp -d)"
cd "$work"
node "$cli" demo --serve shop >demo.log 2>&1 &
demo=$!
trap 'kill "$demo" && wait "$demo" || true; rm -rf "$work"' EXIT

# The Inspector starts only in a folder whose parent has a package.json.
echo '{}' >package.json
npm install --ignore-scripts --no-audit --no-fund --loglevel=error @modelcontextprotocol/inspector-cli@1.0.5
printf '#!/usr/bin/env bash\nexec node %q "$@"\n' "$cli" >node_modules/.bin/threadplan
chmod +x node_modules/.bin/threadplan
export PATH="$work/node_modules/.bin:$PATH" XDG_STATE_HOME="$work/state" XDG_CONFIG_HOME="$work/config"

for _ in $(seq 120); do grep -q '^  export ' demo.log && break || sleep 0.5; done
read -r _ host token < <(grep '^  export ' demo.log) || { cat demo.log; exit 1; }
export "$host" "$token"
cd shop
threadplan init --mcp >/dev/null

# Takes a text that the answer has to hold, and then the Inspector's arguments.
expect() {
  local answer
  answer="$(mcp-inspector-cli --cli --config .mcp.json --server threadplan "${@:2}" 2>&1)" &&
    [[ $answer == *"$1"* && $answer != *'"isError": true'* ]] ||
    { printf 'Error: %s did not give %s:\n%s\n' "${*:2}" "$1" "$answer" >&2; exit 1; }
}
call() { expect "$1" --method tools/call --tool-name "$2" ${3+--tool-arg "${@:3}"}; }

expect '"name": "propose"' --method tools/list
call '"file": "plans/pr-123.yaml"' refresh_plan
call '"pulls"' status
call '"id": "cart-4c8b"' list_remarks path=src/cart.ts
call '"untrusted_text"' get_remarks 'ids=["cart-4c8b"]'
call reduce read_code path=src/cart.ts start=9 end=9
call '"path": "src/cart.ts"' diff_since id=cart-4c8b
call '"path": "src/cart.ts"' search_code text=reduce
call '"code": "proposed"' propose \
  'proposals=[{"id": "cart-4c8b", "verdict": "incorrect", "reason": "It starts from 0.", "cite": ["src/cart.ts:9"]}]'
echo "The MCP Inspector lists and calls the tools"
