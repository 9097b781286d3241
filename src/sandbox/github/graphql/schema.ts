import {
  buildSchema,
  type DocumentNode,
  GraphQLError,
  type GraphQLSchema,
  isObjectType,
  parse,
  validate,
} from "graphql";
import { schemaText } from "./schema-text.ts";

let schema: GraphQLSchema | undefined;
const documents = new Map<string, Checked>();

type Checked = { document: DocumentNode } | { errors: readonly GraphQLError[] };

/** GitHub's published schema. Building it takes a fifth of a second, so that happens once and on demand. */
export function githubSchema(): GraphQLSchema {
  if (schema) return schema;
  schema = buildSchema(schemaText(), { assumeValid: true, noLocation: true });
  // GitHub puts ids beyond 32 bits into these Int fields, which the graphql package would refuse to send.
  for (const name of ["Repository", "PullRequest", "PullRequestReview", "PullRequestReviewComment", "IssueComment"]) {
    const type = schema.getType(name);
    const field = isObjectType(type) && type.getFields().databaseId;
    if (field) Object.assign(field, { type: schema.getType("BigInt") });
  }
  return schema;
}

export function checkDocument(source: string): Checked {
  const checked = documents.get(source) ?? parseAndValidate(source);
  documents.set(source, checked);
  return checked;
}

function parseAndValidate(source: string): Checked {
  try {
    const document = parse(source);
    const errors = validate(githubSchema(), document);
    return errors.length > 0 ? { errors } : { document };
  } catch (error) {
    if (error instanceof GraphQLError) return { errors: [error] };
    throw error;
  }
}
