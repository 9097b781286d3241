// What a change is, read from its paths and its diff alone.
import { surfaceOf } from "./choose-fixes.ts";

export interface CodeChange {
  paths: readonly string[];
  diff: string;
}

/** These err towards asking. Paths and lines are matched with `camelCase` and `snake_case` split into words. */
const RISKS: readonly { name: string; path: RegExp; line: RegExp }[] = [
  {
    name: "public API",
    path: /\b(?:api|openapi|swagger|routes?|endpoints?|public|include)\b|\.(?:proto|graphql|d\.ts|h|hpp)$|\.schema\./i,
    line:
      /^\s*(?:export|public|pub)\b|\bexports\b|^(?:async )?(?:def|class) [A-Za-z]|^func (?:\(.*?\) )?[A-Z]|\b(?:app|router)\.(?:get|post|put|patch|delete|route)\(/,
  },
  {
    name: "migrations",
    path: /\b(?:migrations?|migrate|alembic|flyway|liquibase)\b|\.(?:sql|prisma)$|\bschema\.rb$/i,
    line: /\b(?:create|alter|drop|truncate|add|rename|remove) (?:table|column|index)\b/i,
  },
  {
    name: "auth",
    path: /\b(?:o?auth(?!ors?\b)\w*|login|sessions?|security|permissions?|rbac|acl|crypto|secrets?|codeowners)\b/i,
    line:
      /\b(?:o?auth(?!ors?\b)\w*|passwords?|credentials?|secrets?|tokens?|jwt|permissions?|roles?|admin|csrf|cors|api key)\b/i,
  },
  {
    name: "operations",
    path:
      /(?:^|\/)\.(?:github|gitlab|circleci|ci|husky|githooks|env|npmrc|threadplan)\b|\b(?:dockerfile|docker|deploy\w*|infra\w*|terraform|helm|k8s|kubernetes|ansible|ops|jenkinsfile|makefile|procfile)\b|\.(?:tf|service)$|(?:^|\/)package\.json$|\block\b/i,
    line: /\b(?:kubectl|terraform|systemctl|crontab)\b/,
  },
];

/** The kinds of change that `auto_confirm: preapproved` does not cover. */
export function risksOf({ paths, diff }: CodeChange): string[] {
  const words = (text: string): string => text.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ");
  const isCode = (path: string): boolean => surfaceOf(path) !== "tests" && !/\.(?:md|rst|adoc)$/i.test(path);
  const code = paths.filter(isCode).map(words);
  const lines = code.length > 0 ? changedLines(diff).map((line) => words(line.slice(1))) : [];
  const risks = RISKS.filter(({ path, line }) =>
    code.some((one) => path.test(one)) || lines.some((one) => line.test(one))
  ).map(({ name }) => name);
  // An attribute makes any file binary to git, which hides its lines.
  return code.length > 0 && /^Binary files .* differ$/m.test(diff) ? [...risks, "binary files"] : risks;
}

/** With their signs. Only what follows a hunk's header counts, since `--- a` can be a header or a removed line. */
export function changedLines(diff: string): string[] {
  let isInHunk = false;
  return diff.split("\n").filter((line) => {
    isInHunk = line.startsWith("@@") || (isInHunk && !line.startsWith("diff "));
    return isInHunk && /^[+-]/.test(line);
  });
}
