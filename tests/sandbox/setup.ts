import { request } from "undici";
import { startSandbox } from "../../src/sandbox/mod.ts";

export const lines = (count, prefix = "line") =>
  Array.from({ length: count }, (_, i) => `${prefix} ${i + 1}\n`).join("");
export const CART = lines(30).replace("line 10\n", "changed 10\n");

/** A sandbox on a virtual clock, with one pull request that changes line 10 of cart.ts, and one thread there. */
export async function setup(t, options = {}) {
  let time = Date.UTC(2026, 0, 2);
  const clock = { now: () => time, sleep: (ms) => Promise.resolve(void (time += ms)) };
  const sandbox = await startSandbox({ clock, ...options });
  t.after(() => sandbox.close());
  const author = sandbox.user("pr-author");
  const reviewer = sandbox.user("reviewer");
  const bot = sandbox.bot("coderabbitai");
  const repo = sandbox.repository("acme/shop", { files: { "src/cart.ts": lines(30), "README.md": lines(9, "doc") } });
  const pr = repo.openPullRequest({ author, branch: "discount", files: { "src/cart.ts": CART } });
  const thread = pr.thread(bot, { path: "src/cart.ts", line: 10, body: "Is this right?" });

  function client(token) {
    async function send(method, path, body, headers = {}) {
      const response = await request(sandbox.url + path, {
        method,
        headers: { authorization: `Bearer ${token}`, "user-agent": "test", ...headers },
        body: typeof body === "object" ? JSON.stringify(body) : body,
      });
      const text = await response.body.text();
      const isJson = response.headers["content-type"]?.startsWith("application/json");
      return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text };
    }
    const post = (query, variables) => send("POST", "/api/graphql", { query, variables });
    const graphql = async (query, variables) => (await post(query, variables)).body;
    async function node(subject, type, fields) {
      const { data, errors } = await graphql(`{ node(id: "${subject.id}") { ... on ${type} { ${fields} } } }`);
      if (errors) throw new Error(JSON.stringify(errors));
      return data.node;
    }
    return {
      send,
      post,
      graphql,
      rest: (method, path, body, headers) => send(method, `/api/v3/repos/acme/shop${path}`, body, headers),
      pull: (fields, subject = pr) => node(subject, "PullRequest", fields),
      thread: (fields, subject = thread) => node(subject, "PullRequestReviewThread", fields),
      async mutate(name, input, fields = "clientMutationId") {
        const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
        const { data, errors } = await graphql(`mutation($input: ${type}!) { ${name}(input: $input) { ${fields} } }`, {
          input,
        });
        return { ...data?.[name], error: errors?.[0] };
      },
    };
  }

  const token = sandbox.token(author);
  const as = (account, permissions) => client(sandbox.token(account, permissions));
  sandbox.events.length = 0;
  return { sandbox, clock, author, reviewer, bot, repo, pr, thread, token, api: client(token), as, client };
}

export const bodies = (comments) => comments.map(({ body }) => body);
export const eventNames = (sandbox) => sandbox.events.map(({ name }) => name);
export const batch = (thread, ...texts) =>
  `mutation { ${
    texts.map((text, i) =>
      `r${i}: addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: "${thread.id}", body: "${text}"}) { comment { state } }`
    ).join(" ")
  } }`;
