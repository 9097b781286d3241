import { Buffer } from "node:buffer";
import { GitLabSandbox } from "../../src/sandbox/mod.ts";
import { CART, lines } from "./setup.ts";

export const PROJECT = "/projects/acme%2Fweb%2Fshop";
export const MR = `${PROJECT}/merge_requests/1`;

/** A GitLab without a socket, with one merge request that changes line 10 of cart.ts, and one thread there. */
export function setup(t, options = {}) {
  let time = Date.UTC(2026, 0, 2);
  const clock = { now: () => time, sleep: (ms) => Promise.resolve(void (time += ms)) };
  const sandbox = new GitLabSandbox({ clock, ...options });
  t.after(() => sandbox.close());
  const [author, reviewer, outsider] = ["pr-author", "reviewer", "outsider"].map((login) => sandbox.user(login));
  const repo = sandbox.repository("acme/web/shop", { files: { "src/cart.ts": lines(30) } });
  repo.grant(reviewer, "reporter");
  const pr = repo.openPullRequest({ author, branch: "feature/discount", files: { "src/cart.ts": CART } });
  const thread = pr.thread(reviewer, { path: "src/cart.ts", line: 10, body: "Is this right?" });

  const client = (headers) => async (method, path, input) => {
    const answer = await sandbox.handle({
      method,
      path: `${options.subfolder ?? ""}/api/v4${path}`,
      headers: { "content-type": "application/json", ...headers },
      body: Buffer.from(input ? JSON.stringify(input) : ""),
    });
    if (answer === "dropped") return answer;
    const text = Buffer.from(answer.body).toString();
    return { ...answer, body: answer.headers["content-type"]?.includes("json") ? JSON.parse(text) : text };
  };
  const as = (account, grant) => client({ authorization: `Bearer ${sandbox.token(account, grant)}` });
  sandbox.events.length = 0;
  const D = `${MR}/discussions/${thread.id}`;
  return { sandbox, clock, author, reviewer, outsider, repo, pr, thread, D, api: as(author), as, client };
}
