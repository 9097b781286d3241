import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { searchRepository } from "../../src/app/inspect/repository.ts";

test("a search names and counts the files whose content the clone lacks", async (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "threadplan-search-"));
  t.after(() => rmSync(cwd, { recursive: true, force: true }));
  const env = { PATH: process.env.PATH, HOME: cwd };
  const git = (...args: string[]) => execFileSync("git", args, { cwd, env }).toString().trim();
  git("init", "-qb", "main");
  for (const name of "abcde") writeFileSync(join(cwd, name), name === "e" ? "kept text\n" : "lost text\n");
  git("add", ".");
  git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Add files");
  const [sha, blob] = [git("rev-parse", "HEAD"), git("rev-parse", "HEAD:a")];
  rmSync(join(cwd, ".git/objects", blob.slice(0, 2), blob.slice(2)), { force: true });
  const { lines, omitted } = await searchRepository(sha, "text", { cwd, env });
  assertEquals(lines.map(({ path }) => path), ["e"]);
  assertEquals(omitted, "The search left out 4 files whose content is missing from this clone: a, b, c and 1 more.");
  const narrowed = await searchRepository(sha, "text", { cwd, env }, { includes: (path) => path === "e" });
  assertEquals(narrowed.omitted, undefined);
});
