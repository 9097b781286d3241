import type { CommentKind, Pull } from "../../review/model.ts";
import type { ReviewWriter, Write, WriteOutcome } from "../ports.ts";
import type { Client } from "./client.ts";
import { Variables } from "./queries.ts";
import { failedOutcome, isRecord, outcomeOf } from "./responses.ts";

interface Mutation {
  name: string;
  input: Record<string, string>;
  /** The way through the payload to the object whose id proves that the write took effect. */
  proof: readonly string[];
  /** Whether that object is new. */
  creates?: true;
}

const EDITS: Record<CommentKind, { name: string; idField: string; payload: string }> = {
  thread: {
    name: "updatePullRequestReviewComment",
    idField: "pullRequestReviewCommentId",
    payload: "pullRequestReviewComment",
  },
  comment: { name: "updateIssueComment", idField: "id", payload: "issueComment" },
  review: { name: "updatePullRequestReview", idField: "pullRequestReviewId", payload: "pullRequestReview" },
};

export function githubWriter(client: Client): ReviewWriter {
  return {
    async send(pull: Pull, writes: readonly Write[]): Promise<WriteOutcome[]> {
      if (writes.length === 0) return [];
      const mutations = writes.map((write) => mutationFor(write, pull));
      const variables = new Variables();
      const fields = mutations.map((mutation, index) => `w${index}: ${fieldFor(mutation, variables)}`);
      const result = await client.mutate(variables.operation("mutation Write", fields.join(" ")));
      return mutations.map((mutation, index) => {
        if (!result.ok) return outcomeOf(result.failure);
        return doneOutcome(mutation, result.value.data?.[`w${index}`]) ?? failedOutcome(`w${index}`, result.value);
      });
    },
  };
}

function fieldFor({ name, input, proof }: Mutation, variables: Variables): string {
  const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input!`;
  const selection = proof.length === 0
    ? "clientMutationId"
    : proof.reduceRight((inner, field) => `${field} { ${inner} }`, "id");
  return `${name}(input: ${variables.add(type, input)}) { ${selection} }`;
}

function doneOutcome({ proof, creates }: Mutation, payload: unknown): WriteOutcome | undefined {
  const object = proof.reduce((outer, field) => isRecord(outer) ? outer[field] : undefined, payload);
  if (!isRecord(object)) return undefined;
  if (proof.length === 0) return { kind: "done" };
  if (typeof object.id !== "string") return undefined;
  return creates ? { kind: "done", id: object.id } : { kind: "done" };
}

function mutationFor(write: Write, pull: Pull): Mutation {
  switch (write.do) {
    case "open-draft":
      return {
        name: "addPullRequestReview",
        input: { pullRequestId: pull.id, commitOID: write.sha },
        proof: ["pullRequestReview"],
        creates: true,
      };
    case "stage":
      return {
        name: "addPullRequestReviewThreadReply",
        input: { pullRequestReviewId: write.draft, pullRequestReviewThreadId: write.thread, body: write.body },
        proof: ["comment"],
        creates: true,
      };
    // A deletion leaves no object to ask for, so the payload itself is the proof.
    case "discard-draft":
      return { name: "deletePullRequestReview", input: { pullRequestReviewId: write.draft }, proof: [] };
    // Submitting by the pull request's id would send whatever draft exists, which could be the person's own.
    case "submit":
      return {
        name: "submitPullRequestReview",
        input: { pullRequestReviewId: write.draft, event: "COMMENT" },
        proof: ["pullRequestReview"],
      };
    case "comment":
      return {
        name: "addComment",
        input: { subjectId: pull.id, body: write.body },
        proof: ["commentEdge", "node"],
        creates: true,
      };
    case "edit": {
      const { name, idField, payload } = EDITS[write.comment.kind];
      return { name, input: { [idField]: write.comment.id, body: write.body }, proof: [payload] };
    }
    case "react":
      return { name: "addReaction", input: { subjectId: write.comment, content: "THUMBS_UP" }, proof: ["subject"] };
    case "resolve":
      return { name: "resolveReviewThread", input: { threadId: write.thread }, proof: ["thread"] };
    case "reopen":
      return { name: "unresolveReviewThread", input: { threadId: write.thread }, proof: ["thread"] };
  }
}
