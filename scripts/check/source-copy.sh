# Shared by the checks that start from a fresh clone. It commits the checkout's files, uncommitted changes included, to
# a new repository in $work/source, and leaves the shell in $work.
root="$(cd "$(dirname "$0")/../.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error npm_config_update_notifier=false

git init --quiet "$work/source"
git -C "$root" ls-files -z --cached --others --exclude-standard --exclude=/node_modules |
  tar -C "$root" --null --ignore-failed-read -T - -cf - | tar -C "$work/source" -xf -
cd "$work/source"
git config user.name check
git config user.email check@example.com
git add --all
git -c commit.gpgsign=false commit -qm source
cd "$work"

runs_demo() {
  "$@" demo >"$work/demo.log" 2>&1 || { cat "$work/demo.log"; return 1; }
}
