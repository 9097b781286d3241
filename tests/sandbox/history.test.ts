// The sandbox answers plain questions about commits by itself. Real git is the judge of those answers.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals } from "@std/assert";
import fc from "fast-check";
import { changedFiles, commitsBetween, mergeBase } from "../../src/sandbox/git/history.ts";
import { GitRepository } from "../../src/sandbox/git/repository.ts";
import { git, tryGit } from "../../src/sandbox/git/run.ts";

function folder(t) {
  const dir = mkdtempSync(join(tmpdir(), "threadplan-test-"));
  t.after(() => rmSync(dir, { recursive: true }));
  return dir;
}

const commits = fc.array(
  fc.record({
    back: fc.array(fc.nat(2), { minLength: 1, maxLength: 2 }),
    isRoot: fc.nat(11).map((roll) => roll === 5),
    files: fc.dictionary(
      fc.constantFrom("a", "a.b", "a/b", "a/c/d", "a0", "é", "😀", "\uff5e"),
      fc.constantFrom("one\n", "two\n", "", null),
      { maxKeys: 3 },
    ),
  }),
  { minLength: 4, maxLength: 10 },
);

test("merge bases, ranges and changed files are those of real git, on random histories", (t) => {
  const repository = new GitRepository(join(folder(t), "random.git"), "main");
  const { objects, dir } = repository;
  const agrees = (specs, from: number): void => {
    const oids: string[] = [];
    for (const [index, { back, isRoot, files }] of specs.entries()) {
      const parents = new Set<string>(isRoot ? [] : back.flatMap((steps) => oids.at(-1 - steps) ?? []));
      oids.push(objects.writeCommit([...parents], files, `Commit ${index}`));
    }
    const [base, head] = [oids[from % oids.length], oids.at(-1)!];
    assertEquals(mergeBase(objects, base, head), tryGit(dir, ["merge-base", base, head])?.toString().trim());
    assertEquals(
      commitsBetween(objects, base, head).map((oid) => `${oid}\n`).join(""),
      git(dir, ["rev-list", "--reverse", "--topo-order", `${base}..${head}`]),
    );
    const letters = { added: "A", removed: "D", modified: "M", renamed: "R" };
    const none = "0".repeat(40);
    assertEquals(
      changedFiles(objects, base, head).map(({ status, path, previousPath, before = none, after = none }) =>
        `${before} ${after} ${letters[status]}\0${status === "renamed" ? `${previousPath}\0` : ""}${path}\0`
      ).join(""),
      git(dir, ["diff-tree", "-r", "-M", "-z", base, head]).replace(/:\d+ \d+ |(?<= R)\d+/g, ""),
    );
  };
  fc.assert(fc.property(commits, fc.nat(), agrees), { seed: 1, numRuns: 40 });
});

test("a repository and its fork stay off the disk until git needs them, and are then whole", (t) => {
  const home = folder(t);
  const origin = new GitRepository(join(home, "origin.git"), "main");
  const fork = new GitRepository(join(home, "fork.git"), "main", origin);
  const first = origin.objects.writeCommit([], { "a/b": "one\n" }, "First");
  const second = fork.objects.writeCommit([first], { c: "two\n" }, "Second");
  origin.setRef("refs/heads/main", first);
  fork.setRef("refs/heads/main", second);
  assertEquals([fork.resolve(second.slice(0, 7)), fork.resolve("f".repeat(40))], [second, undefined]);
  assertEquals(changedFiles(fork.objects, first, second).map(({ path }) => path), ["c"]);
  assertEquals(readdirSync(home), []);

  assertEquals(git(fork.dir, ["log", "--format=%s"]), "Second\nFirst\n");
  origin.setRef("refs/heads/main", origin.objects.writeCommit([first], { d: "three\n" }, "Third"));
  assertEquals(git(origin.dir, ["log", "--format=%s"]), "Third\nFirst\n");
  git(origin.dir, ["fsck", "--strict"]);
});
