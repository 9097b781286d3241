#!/bin/sh
# Lists the test files for Node. Deno runs them all, in half the time, so unless FULL_MATRIX is set Node leaves out the
# folders whose subject is logic rather than files, processes or the network.
if [ -n "$FULL_MATRIX" ]; then
  find tests -name '*.test.ts'
else
  find tests -name '*.test.ts' | grep -Ev '^tests/(findings|plan|planning|review|sandbox|triage|triggers)/'
  echo tests/findings/linter.test.ts tests/planning/promises.test.ts
fi
