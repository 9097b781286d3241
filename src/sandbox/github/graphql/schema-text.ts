import { readFileSync } from "node:fs";

/** The text of GitHub's published GraphQL schema. */
export function schemaText(): string {
  // The package exports only its index, and importing that would load a second, larger copy of the schema.
  return readFileSync(new URL("schema.graphql", import.meta.resolve("@octokit/graphql-schema")), "utf8");
}

/** This is never called. Without node_modules, Deno fetches and locates only the packages that an import names. */
function _nameThePackage(): Promise<unknown> {
  return import("@octokit/graphql-schema");
}
