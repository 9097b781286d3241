#!/usr/bin/env bash
# Installs threadplan from a git URL of its source. It needs the registry, so `npm test` leaves it out.
set -euo pipefail
. "$(dirname "$0")/source-copy.sh"

npm install --global --prefix "$work/global" --allow-git=all "git+file://$work/source"
# npm can report success and leave a link to a clone that it has deleted.
runs_demo "$work/global/bin/threadplan"
echo "From a git URL, the installed command runs the demo"
