import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { exec } from "../support/process.ts";
import { openSandbox } from "../support/stage.ts";

/** What is typed, and what Tab offers. */
const CASES = {
  "de": ["decide", "demo"],
  "--verbose app": ["apply"],
  "help ver": ["verify"],
  "apply --allow-": ["--allow-merge", "--allow-push", "--allow-run"],
  "apply plans/pr-1.yaml --verb": ["--verbose"],
  "show --format m": ["markdown"],
  "show --format=m": ["markdown"],
  "show --format json plans/": ["plans/pr-1.yaml", "plans/pr-2.yaml"],
  "plan --config plans/pr-1": ["plans/pr-1.yaml"],
  "plan --wait --scope b": ["bots"],
  "decide cart-3fa9 rej": ["rejection-disputed", "rejection-upheld"],
  "decide plans/pr-1.yaml cart-3fa9 rej": ["rejection-disputed", "rejection-upheld"],
  "decide --cite src/cart.ts:4 plans/pr-1.yaml --suggestion cart-3fa9 kee": ["keep"],
  "decide plans/pr-1.yaml cart-3fa9 fixed --reply p": [],
  "completion z": ["zsh"],
};

/** Each prints the offers for every line in its arguments, with `---` after each line's. */
const DRIVERS = {
  bash: `source ./script
    for line; do
      spaced="\${line//=/ = }"
      read -ra COMP_WORDS <<<"threadplan \${spaced//:/ : }"
      COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
      _threadplan
      printf '%s\\n' "\${COMPREPLY[@]}" ---
    done`,
  fish: `source ./script
    for line in $argv
      complete -C "threadplan $line" | string replace -r '^--format=' '' | string split -f1 \\t
      echo ---
    end`,
  // zsh completes only inside its line editor, so this one types into a terminal.
  zsh: `zmodload zsh/zpty
    print -r -- 'autoload compinit; compinit -u -D; source ./script; bindkey -e
      offer() { compstate[insert]=all; _main_complete; compstate[insert]=all }
      zle -C offer complete-word offer; bindkey "^I" offer
      report() { print -rl -- \${\${(z)BUFFER}[NUMERIC,-1]} --- >>offers; BUFFER="" }
      zle -N report; bindkey "^T" report' >setup
    zpty shell zsh -f -i
    zpty -w shell 'source ./setup; echo $((6 * 7))ready'
    zpty -r shell seen '*42ready*'
    for line; do zpty -wn shell "threadplan $line"$'\\t\\e'"$((\${(w)#line} + 1))"$'\\C-t'; done
    zpty -w shell 'echo $((6 * 7))done'
    zpty -r shell seen '*42done*'
    zpty -d shell
    cat offers`,
};

for (const [shell, driver] of Object.entries(DRIVERS)) {
  const skip = shell !== "bash" && spawnSync(shell, ["--version"]).status !== 0;
  test(`${shell} completes commands, flags, choices, verdicts and files`, { skip, timeout: 60_000 }, async (t) => {
    const { ok, dir, env } = await openSandbox(t);
    mkdirSync(join(dir, "plans"));
    for (const name of ["pr-1.yaml", "pr-2.yaml"]) writeFileSync(join(dir, "plans", name), "");
    writeFileSync(join(dir, "script"), (await ok("completion", shell)).stdout);
    writeFileSync(join(dir, "driver"), driver);

    const lines = Object.keys(CASES);
    const { stdout, stderr } = await exec([shell, "driver", ...lines], { cwd: dir, env: { ...env, TERM: "xterm" } });
    assertEquals(stderr, "");
    const offers = stdout.split("---\n").map((block) =>
      // zsh gives the line back, so a word that was only typed is no offer.
      block.split("\n").filter((word) => word !== "" && word !== "p").map((word) => word.replace("--format=", ""))
        .sort()
    );
    assertEquals(Object.fromEntries(lines.map((line, index) => [line, offers[index]])), CASES);
  });
}

test("an unknown shell is refused with the known ones", async (t) => {
  const { code, stderr } = await (await openSandbox(t)).run(["completion", "csh"]);
  assertEquals(code, 1);
  assertMatch(stderr, /bash, zsh, fish/);
});

test("every command's help has an example, which uses only flags that the command has", async (t) => {
  const { ok } = await openSandbox(t);
  const { stdout } = await ok("--help");
  assertMatch(stdout, /\nExample:\n {2}threadplan /);
  const listed = /\nCommands:\n(.+?)\n\n/s.exec(stdout)[1];
  const names = [...listed.matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name).filter((name) => name !== "help");
  assert(names.includes("plan") && names.includes("demo"));
  for (const name of names) {
    const [usage, rest = ""] = (await ok(name, "--help")).stdout.split(/\nExamples?:\n/);
    assertMatch(rest, new RegExp(`^ {2}threadplan ${name}\\b`));
    for (const flag of rest.split("\n")[0].match(/--[\w-]+/g) ?? []) assert(usage.includes(flag), `${name} ${flag}`);
  }
});
