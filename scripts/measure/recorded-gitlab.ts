// Serves a recorded answer of GitLab's discussions route on loopback, reads it, and checks the reading against the file.
import { progressAsLines } from "../../src/cli/render/progress.ts";
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import process from "node:process";
import { Command } from "commander";
import type { Review } from "../../src/core/model/review.ts";
import { parsePullUrl } from "../../src/forge/address.ts";
import { connect } from "../../src/forge/connect.ts";
import type { WireDiscussion } from "../../src/forge/gitlab/wire.ts";
import { messageOf } from "../../src/lib/errors.ts";

interface Recording {
  headers: Record<string, string>;
  body: string;
  discussions: (WireDiscussion & { individual_note: boolean })[];
}

function load(file: string): Recording {
  const [head = "", ...rest] = readFileSync(file, "utf8").split(/\r?\n\r?\n/);
  const body = rest.join("\n\n");
  const fields = [...head.matchAll(/^([\w-]+): ?(.*)$/gm)].map(([, name, value]) => [name!.toLowerCase(), value!]);
  const headers = Object.fromEntries(fields.filter(([name]) => name !== "content-length"));
  return { headers, body, discussions: JSON.parse(body) };
}

/** The recording holds only the discussions, so the other routes give the least that a read needs. */
function standIn(path: string, head: string): object | undefined {
  const user = { id: 1, username: "reader", bot: false };
  if (/^\/(user|users\/\d+)$/.test(path)) return user;
  if (/^\/projects\/[^/]+$/.test(path)) return { id: 1, path_with_namespace: "acme/shop", default_branch: "main" };
  if (path.includes("/branches/")) return { commit: { id: head } };
  if (!path.endsWith("/merge_requests/1")) return undefined;
  const branches = { source_project_id: 1, source_branch: "topic", target_branch: "main" };
  return { id: 1, iid: 1, state: "opened", author: user, sha: head, diff_refs: { head_sha: head }, ...branches };
}

async function read({ headers, body, discussions }: Recording): Promise<Review> {
  const head = discussions.map(({ notes }) => notes[0]?.position?.head_sha).findLast(Boolean) ?? "0".repeat(40);
  const server = createServer(({ url = "" }, response) => {
    const path = url.replace("/api/v4", "").split("?")[0]!;
    const json = standIn(path, head);
    if (path.endsWith("/discussions")) response.writeHead(200, headers).end(body);
    else response.writeHead(json ? 200 : 404).end(JSON.stringify(json ?? { message: "404 Not Found" }));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const { reader } = await connect(parsePullUrl(`http://${host}/acme/shop/-/merge_requests/1`), {
      env: { GITLAB_HOST: host, GITLAB_TOKEN: "recorded-token" },
      cwd: process.cwd(),
      clock: { now: Date.now, sleep: () => Promise.resolve() },
      progress: progressAsLines(console.error),
    });
    return await reader.readReview();
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

function check({ discussions }: Recording, { threads, comments }: Review): void {
  const spoken = (individual: boolean): unknown[] =>
    discussions.filter((one) => one.individual_note === individual).flatMap(({ id, notes }) =>
      notes.filter(({ system }) => !system).map(({ position, ...note }) => [
        ...individual ? [] : [id, position?.new_path, position?.new_line ?? position?.old_line, note.resolved],
        ...[String(note.id), note.author?.username, note.body],
      ])
    );
  deepStrictEqual(comments.map(({ id, author, body }) => [id, author.login, body]), spoken(true));
  deepStrictEqual(
    threads.flatMap((thread) =>
      thread.comments.map(({ id, author, body }) => [
        ...[thread.id, thread.path, thread.reviewedLines?.end, thread.resolved],
        ...[id, author.login, body],
      ])
    ),
    spoken(false),
  );
}

const [file] = new Command("recorded-gitlab").argument("<FILE>", "one HTTP response, with its headers")
  .parse(process.argv).args as [string];
try {
  const recording = load(file);
  const review = await read(recording);
  check(recording, review);
  const notes = recording.discussions.flatMap((discussion) => discussion.notes);
  console.table({
    discussions: recording.discussions.length,
    "system notes dropped": notes.filter(({ system }) => system).length,
    "general comments": review.comments.length,
    threads: review.threads.length,
    "notes in threads": review.threads.flatMap((thread) => thread.comments).length,
  });
} catch (error) {
  console.error(`${file}: ${messageOf(error)}`);
  process.exitCode = 1;
}
