import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { setup } from "./setup.ts";

const FOLDER = ".github/workflows";

test("workflows come from the default branch, in pages, each with its state", async (t) => {
  const { api, repo, pr } = await setup(t);
  repo.commit("main", {
    [`${FOLDER}/a.yml`]: "name: Tests\non: push\n",
    [`${FOLDER}/b.yaml`]: "on: [push\n",
    [`${FOLDER}/notes.md`]: "",
  });
  pr.push({ [`${FOLDER}/new.yml`]: "on: push\n" });
  repo.disableWorkflow(`${FOLDER}/b.yaml`);
  const page = async (number) => {
    const { body } = await api.rest("GET", `/actions/workflows?per_page=1&page=${number}`);
    return [body.total_count, ...body.workflows.flatMap(({ name, path, state }) => [name, path, state])];
  };
  assertEquals(await page(1), [2, "Tests", `${FOLDER}/a.yml`, "active"]);
  assertEquals(await page(2), [2, `${FOLDER}/b.yaml`, `${FOLDER}/b.yaml`, "disabled_manually"]);
});

test("a branch reports only the active rules that cover it", async (t) => {
  const { api, repo } = await setup(t);
  const copilot = { type: "copilot_code_review", parameters: { review_on_push: true } };
  repo.rules.push(copilot, { type: "deletion", branches: ["release/1"] }, { type: "update", enforcement: "evaluate" });
  const { body } = await api.rest("GET", "/rules/branches/main");
  assertEquals(body.map(({ type, parameters }) => ({ type, parameters })), [copilot]);
  assertEquals((await api.rest("GET", "/rules/branches/release%2F1?per_page=1&page=2")).body[0].type, "deletion");
});

test("workflows and rules are refused to a token without the permission", async (t) => {
  const { as, author } = await setup(t);
  const api = as(author, { actions: "none", metadata: "none" });
  for (const [path, needs] of [["/actions/workflows", "actions=read"], ["/rules/branches/main", "metadata=read"]]) {
    const { status, headers } = await api.rest("GET", path);
    assertEquals([status, headers["x-accepted-github-permissions"]], [403, needs]);
  }
});

test("GraphQL and compare serve what trigger filters depend on", async (t) => {
  const { api, pr } = await setup(t);
  pr.labels = ["bug"];
  pr.mergeable = "CONFLICTING";
  const repository =
    `repository { defaultBranchRef { name } object(expression: "main:") { ... on Tree { entries { name type } } } }`;
  assertEquals(await api.pull(`mergeable labels(first: 9) { nodes { name } } ${repository}`), {
    mergeable: "CONFLICTING",
    labels: { nodes: [{ name: "bug" }] },
    repository: {
      defaultBranchRef: { name: "main" },
      object: { entries: [{ name: "README.md", type: "blob" }, { name: "src", type: "tree" }] },
    },
  });
  const before = pr.head;
  const { body } = await api.rest("GET", `/compare/${before}...${pr.push({ "a.txt": "a\n" }, "Fix [skip ci]")}`);
  assertEquals(
    [body.merge_base_commit.sha, body.total_commits, body.commits[0].commit.message, body.files[0].filename],
    [before, 1, "Fix [skip ci]", "a.txt"],
  );
});
