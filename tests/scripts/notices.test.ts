import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertMatch, assertThrows } from "@std/assert";
import { notices } from "../../scripts/build/notices.mjs";

/** The notices of a bundle made of these packages, each given by its folder. */
function noticesOf(t, packages) {
  const root = mkdtempSync(join(tmpdir(), "threadplan-notices-"));
  t.after(() => rmSync(root, { recursive: true }));
  const inputs = { "src/cli.ts": { bytesInOutput: 1 } };
  for (const [folder, { files = {}, bytesInOutput = 1, ...manifest }] of Object.entries(packages)) {
    mkdirSync(join(root, folder, "lib"), { recursive: true });
    for (const [name, text] of Object.entries({ ...files, "package.json": JSON.stringify(manifest) })) {
      writeFileSync(join(root, folder, name), text);
    }
    inputs[`${folder}/lib/index.js`] = { bytesInOutput };
  }
  return notices({ outputs: { "cli.js": { inputs } } }, root);
}

test("the notices hold each bundled package, also a nested one, and none that was pruned", (t) => {
  const text = noticesOf(t, {
    "node_modules/@a/b": {
      name: "@a/b",
      version: "1",
      license: "Apache-2.0",
      files: { LICENSE: "Terms", NOTICE: "Credit" },
    },
    "node_modules/@a/b/node_modules/c": { name: "c", version: "2", license: "MIT", files: { "licence.md": "Leave" } },
    "node_modules/pruned": { name: "pruned", bytesInOutput: 0 },
  });
  assertMatch(text, /@a\/b 1 \(Apache-2\.0\)\s+Terms\s+Credit[^]*c 2 \(MIT\)\s+Leave/);
  assertEquals(text.includes("pruned"), false);
});

test("a package that another has embedded gets its notice, and must be installed for that", (t) => {
  const sources = ["../../node_modules/.pnpm/@x+in@1/node_modules/@x/in/index.js", "../src/index.ts"];
  const files = { LICENSE: "Terms", "lib/index.js.map": JSON.stringify({ sources }) };
  const outer = { "node_modules/out": { name: "out", version: "1", license: "MIT", files } };
  const inner = { name: "@x/in", version: "2", license: "ISC", files: { LICENSE: "Leave" }, bytesInOutput: 0 };
  const text = noticesOf(t, { ...outer, "node_modules/@x/in": inner });
  assertMatch(text, /@x\/in, as part of another package \(ISC\)\s+Leave/);
  assertThrows(() => noticesOf(t, outer), Error, "holds code of @x/in");
});

test("a bundled package without a licence's text or id stops the build", (t) => {
  const one = (rest) => () => noticesOf(t, { "node_modules/c": { name: "c", version: "2", ...rest } });
  assertThrows(one({ license: "MIT" }), Error, "c 2 is in the bundle, but has no licence text");
  assertThrows(one({ license: "MIT", files: { LICENSE: "\n" } }), Error, "no licence text");
  assertThrows(one({ files: { LICENSE: "Leave" } }), Error, "no licence id");
});
