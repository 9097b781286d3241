import { assertEquals, assertNotEquals } from "@std/assert";
import { test } from "node:test";
import { failsWith, onSandbox } from "./setup.ts";

const REF = "refs/threadplan/lease/1";
const lease = { holder: "pr-author", nonce: "one", expires: 1_800_000_000_000 };
const rival = { ...lease, nonce: "two" };

async function leasing(t, switches = {}) {
  const stage = await onSandbox(t, switches);
  const { pull } = await stage.reader.readReview();
  const swap = async (change, writer = stage.writer) => (await writer.send(pull, [{ do: "lease", ...change }]))[0];
  return { ...stage, swap };
}

test("a lease is taken, renewed and released without a clone, and fires no event", async (t) => {
  const { sandbox, repo, reader, swap } = await leasing(t);
  const events = sandbox.events.length;
  assertEquals(await reader.readLease(), undefined);
  const taken = await swap({ lease });
  assertEquals(await reader.readLease(), { revision: taken.id, lease });
  const renewed = await swap({ expected: taken.id, lease });
  assertNotEquals(renewed.id, taken.id);
  assertEquals([repo.git.refs.get(REF), repo.git.objects.commit(renewed.id).parents], [renewed.id, []]);
  assertEquals(await swap({ expected: renewed.id }), { kind: "done" });
  assertEquals([await reader.readLease(), sandbox.events.length], [undefined, events]);
});

for (const refMismatchError of ["stale", "unprocessable", "opaque"]) {
  test(`a swap from the wrong revision changes nothing and is unknown (${refMismatchError} error)`, async (t) => {
    const { reader, swap } = await leasing(t, { refMismatchError });
    const { id: stale } = await swap({ lease: rival });
    const { id: revision } = await swap({ expected: stale, lease });
    for (const change of [{ lease: rival }, { expected: stale, lease: rival }, { expected: stale }]) {
      assertEquals((await swap(change)).kind, "unknown");
    }
    assertEquals(await reader.readLease(), { revision, lease });
  });
}

test("a token that may not write is forbidden to take or release a lease", async (t) => {
  const { sandbox, author, reviewer, as, swap } = await leasing(t);
  const { id: expected } = await swap({ lease });
  for (const token of [sandbox.token(author, { contents: "read" }), sandbox.token(reviewer)]) {
    const { writer } = await as(token);
    for (const change of [{ expected, lease }, { expected }]) {
      assertEquals((await swap(change, writer)).reason, "forbidden");
    }
  }
});

test("something else under the ref has a revision but no lease, and a failed read is neither", async (t) => {
  const { sandbox, repo, pull, reader } = await leasing(t);
  repo.git.setRef(REF, pull.head);
  assertEquals(await reader.readLease(), { revision: pull.head });
  sandbox.faults.add({ kind: "error", at: "before" }, {
    when: ({ path }) => path.includes("/commits/"),
    times: Infinity,
  });
  await failsWith("forge", () => reader.readLease());
});
