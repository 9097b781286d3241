// Runs a script's commands on a copy of the example plan, and keeps the bytecode of all that they used.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

// Its first line names a schema elsewhere, so it would count as a person's comment and take the rarer path.
const EXAMPLE = readFileSync(new URL("../../plans/example.yaml", import.meta.url), "utf8").replace(/^#.*\n/, "");
const [, KEY] = /- key: (\S+)/.exec(EXAMPLE);
const COMMANDS = [
  ["--help"],
  ["show", "plan.yaml"],
  ["check", "plan.yaml"],
  ["decide", "plan.yaml", KEY, "fixed", "--attest", "Checked by hand.", "--reply", "Fixed."],
];

/** The second argument is the built copy of bytecode.cjs. */
export async function keepBytecode(name, { keep, load, scriptFor }) {
  const { script, cli } = load(name);
  const cwd = mkdtempSync(join(tmpdir(), "threadplan-build-"));
  try {
    writeFileSync(join(cwd, "plan.yaml"), EXAMPLE);
    const host = { ...cli.processHost(), cwd, env: {}, stdout() {} };
    for (const argv of COMMANDS.filter((argv) => scriptFor(argv) === name)) {
      if (await cli.runCli(argv, host) !== 0) throw new Error(`The built \`threadplan ${argv[0]}\` failed`);
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  keep(name, script);
}
