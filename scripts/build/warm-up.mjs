// Runs a script's commands on a copy of the example plan, and keeps the bytecode of all that they used.
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const EXAMPLE = new URL("../../plans/example.yaml", import.meta.url);
const [, KEY] = /- key: (\S+)/.exec(readFileSync(EXAMPLE, "utf8"));
const COMMANDS = [
  ["--help"],
  ["show", "plan.yaml"],
  ["check", "plan.yaml"],
  ["decide", "plan.yaml", KEY, "fixed", "--attest", "Checked by hand.", "--reply", "Fixed."],
];

/** The second argument is the built copy of bytecode.cjs. */
export async function keepBytecode(name, { cacheFile, load, scriptFor }) {
  const { script, cli } = load(name);
  const cwd = mkdtempSync(join(tmpdir(), "threadplan-build-"));
  try {
    copyFileSync(EXAMPLE, join(cwd, "plan.yaml"));
    const host = { ...cli.processHost(), cwd, env: {}, stdout() {} };
    for (const argv of COMMANDS.filter((argv) => scriptFor(argv) === name)) {
      if (await cli.runCli(argv, host) !== 0) throw new Error(`The built \`threadplan ${argv[0]}\` failed`);
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  writeFileSync(cacheFile(name), script.createCachedData());
}
