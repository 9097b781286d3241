import process from "node:process";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { GITHUB_PROBES } from "../../scripts/live-check/github-probes.ts";
import { GITLAB_PROBES } from "../../scripts/live-check/gitlab-probes.ts";
import { assumptionsOf } from "../../scripts/live-check/page.ts";
import { runLiveCheck } from "../../scripts/live-check/run.ts";
import { SHARED_PROBES } from "../../scripts/live-check/shared-probes.ts";
import { GitLabSandbox, Sandbox } from "../../src/sandbox/mod.ts";
import { virtualClock } from "../support/stage.ts";

const FORGES = ["github", "gitlab"] as const;
const [HOLDS, FAILS, UNTOLD] = ["holds", "does not hold", "cannot be told from here"];

async function scratchOn(t, forge, { switches = {}, name = "scratch", hook = true, listen = false } = {}) {
  const clock = virtualClock();
  const sandbox = new (forge === "github" ? Sandbox : GitLabSandbox)({ clock, switches });
  t.after(() => sandbox.close());
  if (listen) await sandbox.listen();
  const repo = sandbox.repository(`owner/${name}`, { files: { "README.md": "# scratch\n" } });
  if (hook) {
    repo.hooks.push({ id: 1, events: ["*"], push_events: true, note_events: true, merge_requests_events: true });
  }
  const token = sandbox.token(repo.owner);
  const env = forge === "github"
    ? { GH_HOST: sandbox.host, GH_ENTERPRISE_TOKEN: token }
    : { GITLAB_HOST: sandbox.host, GITLAB_TOKEN: token };
  // Changes what the check is told, for behaviour that the sandbox has no switch for.
  const scene = { sandbox, repo, token, run, rewrite: (_path: string, text: string) => text };

  async function transport({ method, url, headers, body = "" }) {
    const path = url.slice(sandbox.url.length);
    const answer = await sandbox.handle({ method, path, headers, body: new TextEncoder().encode(body) });
    if (typeof answer !== "object") throw new Error("the connection dropped");
    return { ...answer, body: new TextEncoder().encode(scene.rewrite(path, new TextDecoder().decode(answer.body))) };
  }

  async function run(flags: string[], { signal, url = repo.url, ...host } = {}) {
    const said = { stdout: "", stderr: "" };
    const code = await runLiveCheck([url, "--forge", forge, ...flags], {
      ...{ clock, cwd: process.cwd(), env: { ...env, PATH: listen ? process.env.PATH : "" } },
      transport: listen ? undefined : transport,
      stdout: (text) => void (said.stdout += text),
      stderr: (text) => void (said.stderr += text),
      ...host,
    }, signal);
    assert(!(said.stdout + said.stderr).includes(token));
    const verdicts = Object.fromEntries(
      [...said.stdout.matchAll(/^([a-z-]+): (.+)/gm)].map(([, name, is]) => [name, is]),
    );
    return { code, ...said, verdicts };
  }
  return scene;
}

function assertClean({ repo }) {
  assertEquals([...repo.git.refs.keys()].filter((ref) => !/^refs\/(pull|merge-requests)\//.test(ref)), [
    "refs/heads/main",
  ]);
  assertEquals(repo.pullRequests.filter((pull) => pull.state !== "CLOSED" || pull.draftOf?.(repo.owner)).length, 0);
}

const probesOf = (forge) => Object.keys({ ...SHARED_PROBES, ...forge === "github" ? GITHUB_PROBES : GITLAB_PROBES });
const switched = (switches) => ({ sandbox }) => Object.assign(sandbox.switches, switches);
const rewritten = (path, from, to) => (scene) => {
  scene.rewrite = (asked, text) => asked.includes(path) ? text.replaceAll(from, to) : text;
};
const firing = (operation, name) => ({ sandbox, repo }) =>
  sandbox.after(({ operations }) => operations.includes(operation) && sandbox.events.push({ name, repository: repo }));
const lagging = ({ sandbox }) => (sandbox.faults.lag = { ms: 40_000, only: "comments" });
const garbling = ({ sandbox }) => sandbox.faults.add({ kind: "garble", as: "cp1252" });

/** Each of these holds on the sandbox as it comes, which the whole run shows. */
const REFUTATIONS = {
  github: {
    "reply-keeps-state": switched({ replyReopensThread: true }),
    "resolve-again": switched({ repeatedResolveFails: true }),
    "react-again": switched({ repeatedReactionFails: true }),
    "batch-goes-on": switched({ mutationsContinueAfterFailure: false }),
    "batch-size": switched({ batchCut: 6 }),
    "batch-cut": switched({ runsAfterCut: "all" }),
    "resolution-reason": switched({ resolutionReason: "forbidden" }),
    "white-space": switched({ trimsBodies: true }),
    "read-lag": lagging,
    "text-kept": garbling,
    "draft-silent": firing("addPullRequestReviewThreadReply", "pull_request_review_comment.created"),
    "submit-events": firing("submitPullRequestReview", "pull_request.edited"),
    "resolve-events": firing("addReaction", "issue_comment.created"),
    "lease-silent": firing("updateRefs", "push"),
    "lease-swap": rewritten("graphql", /"errors":\[.*\]/g, '"errors":[]'),
    "one-draft": rewritten("graphql", "one pending review", "a single draft"),
    "can-resolve": rewritten("graphql", '"viewerCanResolve":true', '"viewerCanResolve":false'),
    "own-login": rewritten("graphql", '"viewer":{"login":"', '"viewer":{"login":"app/'),
    "edit-stamp": rewritten("graphql", /"lastEditedAt":"[^"]+"/g, '"lastEditedAt":null'),
    "compare-later-page": rewritten("/compare", '"ahead"', "null"),
    "whole-read": rewritten("graphql", '"threads":', '"renamed":'),
  },
  gitlab: {
    "resolve-announced-once": switched({ repeatedResolveAnnounces: true }),
    "note-details": switched({ ghostEditsNotes: true }),
    "emoji-taken": switched({ duplicateEmojiExplained: false }),
    "read-lag": lagging,
    "text-kept": garbling,
    "last-resolve": firing("PUT /projects/:id/merge_requests/:iid/discussions/:discussion_id", "merge_request.update"),
    "draft-note-readable": rewritten("/draft_notes", "hidden line", ""),
    "publish-events": firing("POST /projects/:id/merge_requests/:iid/draft_notes", "note.create"),
    "review-note": rewritten("/notes", "requested review from", "asked"),
    "hook-fields": rewritten("/hooks", "alert_status", "state"),
    "token-scopes": rewritten("/self", '"api"', '"write"'),
    "diff-cut-off": rewritten("/compare", /"diffs":.*"compare_timeout":true/g, '"diffs":[],"compare_timeout":false'),
  },
};

for (const forge of FORGES) {
  test(`${forge}: the page and the script name the same assumptions, and each row is complete`, () => {
    const rows = assumptionsOf(forge);
    const checked = rows.filter(({ settledBy }) => settledBy.startsWith("Live check")).map(({ name }) => name);
    assertEquals(checked.sort(), probesOf(forge).sort());
    for (const { claim, evidence, consequence } of rows) {
      assertMatch(evidence, /documented|read in|reported|unverified/i);
      assertMatch(consequence, /\.$/);
      assertMatch(claim, /\.$/);
    }
  });

  test(`${forge}: a whole run judges every assumption, keeps to what it announced, and cleans up`, async (t) => {
    const scene = await scratchOn(t, forge, { listen: forge === "gitlab" });
    const { code, verdicts, stdout } = await scene.run(["--yes"]);
    const unusual = { "reopen-event": FAILS, "merged-results": UNTOLD, "job-artifacts": UNTOLD };
    const expected = assumptionsOf(forge)
      .map(({ name }) => [name, unusual[name] ?? (probesOf(forge).includes(name) ? HOLDS : UNTOLD)]);
    assertEquals(verdicts, Object.fromEntries(expected), stdout);
    assertEquals(code, forge === "gitlab" ? 2 : 0);
    assert(scene.repo.pullRequests[0].publishedBodies.length <= 100);
    assertClean(scene);
  });

  test(`${forge}: a forge that behaves otherwise refutes the matching assumption`, async (t) => {
    for (const [name, change] of Object.entries(REFUTATIONS[forge])) {
      const scene = await scratchOn(t, forge);
      change(scene);
      const { code, verdicts, stdout } = await scene.run(["--yes", "--only", name]);
      assertEquals([code, verdicts], [2, { [name]: FAILS }], stdout);
      assertStringIncludes(stdout, "\n  Consequence: ");
    }
  });

  test(`${forge}: silence proves nothing without a webhook that delivers`, async (t) => {
    const only = ["--yes", "--only", forge === "github" ? "draft-silent" : "resolve-announced-once"];
    assertMatch(
      (await (await scratchOn(t, forge, { hook: false })).run(only)).stdout,
      /from here\n {2}Why: add a webhook/,
    );
    const scene = await scratchOn(t, forge);
    scene.rewrite = (path, text) => path.includes("/hooks/1/") ? "[]" : text;
    assertMatch((await scene.run(only)).stdout, /from here\n {2}Why: the delivery of a comment did not show/);
  });

  test(`${forge}: nothing is written without a go-ahead, a scratch repository and a bound token`, async (t) => {
    const refused = async (scene, flags, host, code, words) => {
      const result = await scene.run(flags, host);
      assertEquals([result.code, scene.sandbox.writes.length], [code, 0], result.stderr);
      assertStringIncludes(result.stderr, words);
    };
    const scene = await scratchOn(t, forge);
    await refused(scene, [], {}, 4, "the branch threadplan-live-check-");
    await refused(scene, [], { prompt: () => Promise.resolve("") }, 4, "no go-ahead");
    await refused(scene, ["--yes", "--only", "lease"], {}, 1, "lease-swap");
    await refused(scene, ["--yes"], { url: "owner/scratch" }, 1, "not the URL of a repository");
    await refused(scene, ["--yes"], { url: `${scene.repo.url}-2` }, 1, "Cannot read owner/scratch-2");
    await refused(
      scene,
      ["--yes"],
      { env: { PATH: "", GH_TOKEN: scene.token, GITLAB_TOKEN: scene.token } },
      1,
      "No token is bound",
    );
    await refused(await scratchOn(t, forge, { name: "shop" }), ["--yes"], {}, 4, 'the word "scratch"');
    scene.repo.openPullRequest({ author: scene.repo.owner, files: { "a.txt": "a\n" } });
    await refused(scene, ["--yes"], {}, 4, "that this check did not make");
    for (let count = 0; count < 10; count++) scene.repo.commit("main", { "a.txt": `${count}\n` });
    await refused(scene, ["--yes"], {}, 4, "more than 10 commits");
  });

  test(`${forge}: it cleans up after a lost answer or an interruption at any write`, async (t) => {
    const flags = ["--only", "reply-keeps-state"];
    const scene = await scratchOn(t, forge);
    assertEquals((await scene.run(flags, { prompt: () => Promise.resolve("y") })).code, 0);
    // The last two writes are the clean-up's own.
    for (const index of scene.sandbox.writes.slice(0, -2).keys()) {
      const [lost, stopped, stop] = [await scratchOn(t, forge), await scratchOn(t, forge), new AbortController()];
      lost.sandbox.faults.add({ kind: "drop", at: "after" }, { when: ({ writeIndex }) => writeIndex === index });
      assertEquals((await lost.run(["--yes", ...flags])).verdicts["reply-keeps-state"] ?? UNTOLD, UNTOLD);
      assertClean(lost);
      stopped.sandbox.after(({ writeIndex }) => writeIndex === index && stop.abort());
      assertStringIncludes((await stopped.run(["--yes", ...flags], { signal: stop.signal })).stderr, "interrupted");
      assertClean(stopped);
    }
  });

  test(`${forge}: a token that is revoked half way refutes nothing, and the branch is reported as left`, async (t) => {
    const { sandbox, repo, token, run } = await scratchOn(t, forge);
    sandbox.after(() => repo.pullRequests[0]?.publishedBodies.length && sandbox.revoke(token));
    const { code, verdicts, stderr } = await run(["--yes", "--only", "whole-read,comment-order"]);
    assertEquals([code, Object.values(verdicts)], [5, [UNTOLD, UNTOLD]]);
    assertStringIncludes(stderr, "- delete the branch");
  });

  test(`${forge}: what could not be cleaned up is listed, without the token that the server repeated`, async (t) => {
    const scene = await scratchOn(t, forge);
    scene.sandbox.after(() => scene.repo.pullRequests.forEach(({ branch }) => scene.repo.protect(branch)));
    scene.rewrite = (_path, text) => text.replace(/^\{"message":"/, `$&${scene.token} `);
    const { code, stderr } = await scene.run(["--yes", "--only", "text-kept"]);
    assertEquals(code, 5);
    assertMatch(stderr, /By hand:\n {2}- delete the branch threadplan-live-check-\w+ .*\[redacted\]/);
  });
}

test("github: reads that lag by a few seconds change no verdict", async (t) => {
  const scene = await scratchOn(t, "github");
  scene.sandbox.faults.lag = { ms: 5000 };
  const { verdicts, stdout } = await scene.run(["--yes"]);
  assertEquals(probesOf("github").filter((name) => verdicts[name] !== HOLDS), [], stdout);
  assertClean(scene);
});

test("gitlab: a server that announces a reopen, and a job with an artifact, settle those two", async (t) => {
  const { sandbox, repo, run } = await scratchOn(t, "gitlab", { switches: { reopenFiresHook: true } });
  sandbox.onEvent(({ name }) =>
    name === "merge_request.open" && repo.pullRequests[0].check("build", { artifacts: { "a.txt": "a\n" } })
  );
  const { verdicts } = await run(["--yes", "--only", "reopen-event,job-artifacts"]);
  assertEquals(verdicts, { "reopen-event": HOLDS, "job-artifacts": HOLDS });
});
