#!/bin/sh
# Lists the test files for Node. Deno runs them all, in half the time, so unless FULL_MATRIX is set Node takes only
# what publishes, the command line, and the code that touches files, git and the network.
if [ -n "$FULL_MATRIX" ]; then
  find tests -name '*.test.ts'
else
  find tests/applying tests/cli tests/document tests/forge tests/repo -name '*.test.ts' ! -name install.test.ts
  echo tests/*.test.ts tests/findings/linter.test.ts tests/planning/promises.test.ts
fi
