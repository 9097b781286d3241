// Biome itself reports on each push, so the paths, ranges and wording are a real tool's.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { assert, assertEquals } from "@std/assert";
import { actAsBot, forgetEverything, publishFindings, storyOf } from "../../contract/bench.ts";
import { exec, NEEDS_NODE, ROOT } from "../../support/process.ts";
import { openSandbox, type Stage } from "../../support/stage.ts";

const BIOME = join(ROOT, "node_modules", "@biomejs", "biome", "bin", "biome");
const PATH = "src/cart.js";

const NEW = `export function total(items, coupon) {
  debugger;
  const subtotal = sumPrices(items);
  const spare = 1, extra = 2;
  if (coupon.percent == 100) return 0;
  return subtotal - discountOf(coupon);
}

export function shipping(address) {
  const zone = lookupZone(address.country);
  debugger;
  return zone.rate * estimateWeight(address);
}
`;
const SHIFTED = `// Prices are in cents.\nimport { sumPrices } from "./prices.js";\n\n${NEW}`;
const ARGUED = SHIFTED.replace("  return zone", "  // Rates are per gram.\n  return zone");
const FIXED = ARGUED.replace("  debugger;\n", "").replace(", extra = 2", "");
const REGRESSED = FIXED.replace("  const subtotal", "  debugger;\n  const subtotal");

/** Each finding of the first push: its line and words from its message. */
const FINDINGS = {
  firstDebugger: [2, "debugger"],
  spare: [4, "spare is unused"],
  extra: [4, "extra is unused"],
  equals: [5, "type coercion"],
  secondDebugger: [11, "debugger"],
} as const;

async function lint({ dir }: Stage, text: string) {
  mkdirSync(join(dir, "src"), { recursive: true });
  writeFileSync(join(dir, PATH), text);
  const argv = ["node", BIOME, "lint", "--reporter=sarif", "src"];
  const { stdout, stderr } = await exec(argv, { cwd: dir, env: { PATH: process.env.PATH, HOME: dir } });
  assert(stdout.startsWith("{"), stderr);
  writeFileSync(join(dir, "report.sarif"), stdout);
}

test(
  "over five pushes, each of Biome's findings has one thread, and repeating a round writes nothing",
  NEEDS_NODE,
  async (t) => {
    const stage = await openSandbox(t, { files: { [PATH]: NEW } });
    const { pr, sandbox, author } = stage;
    actAsBot(stage);

    const threadOf = (name: string) => {
      const [line, words] = FINDINGS[name];
      const found = pr.threads.filter(({ anchor, comments }) =>
        anchor.path === PATH && anchor.line === line && comments[0].body.includes(words)
      );
      assertEquals(found.length, 1, `threads for ${name}`);
      return found[0];
    };
    const stories = Object.fromEntries(Object.keys(FINDINGS).map((name) => [name, "silent, open"]));

    /** Publishes a push's report, expects these changes and no others, repeats it, and returns how much it wrote. */
    async function round(text: string, reported: number, changes: Record<string, string> = {}) {
      if (text !== NEW) pr.push({ [PATH]: text });
      await lint(stage, text);
      const totals = [sandbox.writes.length];
      for (let run = 0; run < 2; run++) {
        forgetEverything(stage);
        await publishFindings(stage, "report.sarif");
        totals.push(sandbox.writes.length);
      }
      assertEquals(totals[2], totals[1], "repeating the round wrote something");
      Object.assign(stories, changes);
      assertEquals(Object.fromEntries(Object.keys(FINDINGS).map((name) => [name, storyOf(threadOf(name))])), stories);
      assertEquals(pr.threads.length, 5);
      assertEquals(pr.comments.map(({ body }) => body.match(/reports (\d+) findings/)?.[1]), [`${reported}`]);
      return totals[1] - totals[0];
    }

    await round(NEW, 5);
    assertEquals(pr.reviews.map(({ state }) => state), ["COMMENTED"]);

    // The only write is the edit that records the new commit in the summary.
    assertEquals(await round(SHIFTED, 5), 1);
    assert(pr.comments[0].body.includes(`as of ${pr.head.slice(0, 7)}.`));

    threadOf("equals").reply(author, "Intended: the percentage may be a string.");
    await round(ARGUED, 5, { equals: "Intended Re, open" });

    const done = threadOf("firstDebugger").reply(author, "Done.");
    await round(FIXED, 3, { firstDebugger: "Done Resolved, resolved", extra: "Resolved, resolved" });
    assertEquals(done.reactions.map(({ content }) => content), ["THUMBS_UP"]);

    await round(REGRESSED, 4, { firstDebugger: "Done Resolved Regression, open" });
  },
);
