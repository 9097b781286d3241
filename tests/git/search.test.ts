import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { grepCommit } from "../../src/git/search.ts";
import { GIT_ENV, tempDir } from "../forge/setup.ts";
import { commit, git } from "./setup.ts";

test("a search stays out of submodules, even where git is set to enter them", async (t) => {
  const [cwd, other] = [tempDir(t), tempDir(t)];
  for (const folder of [cwd, other]) git(folder, "init", "-qb", "main");
  commit(other, { "theirs.ts": "total();\n" });
  git(cwd, "-c", "protocol.file.allow=always", "submodule", "add", "-q", other, "vendor");
  const sha = commit(cwd, { "ours.ts": "total();\n" });
  git(cwd, "config", "submodule.recurse", "true");
  assertEquals(await grepCommit(sha, "total()", { cwd, env: GIT_ENV }), {
    matches: [{ path: "ours.ts", line: 1, text: "total();" }],
    unread: [],
    isCutShort: false,
  });
});

test("a text with a line break is in no line, and is not taken for several texts", async (t) => {
  const cwd = tempDir(t);
  git(cwd, "init", "-qb", "main");
  const sha = commit(cwd, { "cart.ts": "one\ntwo\nthree\n" });
  for (const text of ["one\nthree", "absent\n"]) {
    assertEquals((await grepCommit(sha, text, { cwd, env: GIT_ENV }))?.matches, []);
  }
});
