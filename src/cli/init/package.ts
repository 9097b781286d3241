import { ThreadplanError } from "../../lib/errors.ts";

const REST = "[\\w.~+@/#%:-]+";
const HOST = "[\\w.-]+(:\\d+)?";
/** No form holds a quote, a space, `$` or a password. A bare name is left out, since anyone may register it. */
const PACKAGE_FORMS = [
  `(git\\+)?https://${HOST}/${REST}`,
  `git\\+ssh://(\\w+@)?[\\w.-]+(:\\d+)?[/:][\\w.~+/#-]+`,
  `git\\+file:///${REST}`,
  `github:[\\w.-]+/[\\w.-]+(#${REST})?`,
  `/${REST}\\.tgz`,
  "@[\\w.-]+/[\\w.-]+@\\d[\\w.+-]*",
].map((form) => new RegExp(`^${form}$`));

export const TOKEN_VARIABLE = "THREADPLAN_PACKAGE_TOKEN";

/**
 * Shell lines that leave threadplan installed, and the shell in a folder of its own. `user` goes with the token, and
 * `warning` starts a warning's line.
 *
 * A build is never cached: a job that runs a pull request's code could fill that cache for the job that holds the token.
 */
export function installLines({ user, warning }: { user: string; warning: string }): string[] {
  return `\
cd "$(mktemp -d)"
(
  if [ -n "\${${TOKEN_VARIABLE}:-}" ]; then
    # git reads the token from the environment, gives it to the package's host alone, and stores it nowhere.
    host="$(echo "$THREADPLAN_PACKAGE" | sed 's|^github:|git+https://github.com/|; s|^git+||' | cut -d/ -f1-3)"
    export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=credential.helper GIT_CONFIG_VALUE_0=
    export GIT_CONFIG_KEY_1="credential.$host.helper"
    export GIT_CONFIG_VALUE_1="!f() { echo username=${user}; echo password=\\$${TOKEN_VARIABLE}; }; f"
  fi
  npm_config_allow_git=all npm_config_allow_remote=all npm pack --loglevel=error -- "$THREADPLAN_PACKAGE"
) || { echo "Cannot fetch threadplan. A private copy needs a git+https URL and ${TOKEN_VARIABLE}."; exit 1; }
npm install --global --ignore-scripts --no-audit --no-fund --loglevel=error ./*.tgz
if [[ $THREADPLAN_PACKAGE == git* && $(tar -xzOf ./*.tgz package/package.json) == *'"prepare"'* ]]; then
  echo "${warning}threadplan was built from its source. To save that on each run, name the tag that 'npm run release' makes."
fi`.split("\n");
}

export function checkedPackage(spec: string): string {
  if (PACKAGE_FORMS.some((form) => form.test(spec))) return spec;
  // The value is not shown, because it can hold a password.
  throw new ThreadplanError("usage", {
    problem: "--package does not name a source that is safe to put in a CI file",
    details: [
      "It takes git+https://HOST/PATH#REF, git+ssh://…, github:OWNER/REPO#REF, a tarball's https URL,",
      "@SCOPE/NAME@VERSION, or on your own runner git+file:///PATH or /PATH.tgz; never a password or a query.",
      "A bare name is refused: on a public registry, `threadplan` may be someone else's.",
    ],
    next: "run it as in `threadplan init --package git+https://github.com/acme/threadplan.git#v0.1.0-built`",
  });
}
