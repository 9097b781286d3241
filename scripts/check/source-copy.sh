# Shared by the checks that install. It leaves the shell in $work, beside a repository of its own in $work/source, so
# that uncommitted changes count too.
root="$(cd "$(dirname "$0")/../.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error npm_config_update_notifier=false

git init --quiet "$work/source"
tar -C "$root" --exclude ./.git --exclude ./node_modules --exclude ./dist --exclude ./.cache -cf - . | tar -C "$work/source" -xf -
cd "$work/source"
git config user.name check
git config user.email check@example.com
git add --all
git -c commit.gpgsign=false commit -qm source
cd "$work"

runs_demo() {
  "$@" demo >"$work/demo.log" 2>&1 || { cat "$work/demo.log"; return 1; }
}
