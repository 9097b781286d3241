// Writes schemas/ from the schema sources. With --check it only says whether they are current.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { Report } from "../../src/app/apply/schema.ts";
import { Config, Decisions } from "../../src/app/config/schema.ts";
import { Diagnosis } from "../../src/app/doctor/schema.ts";
import { VerdictFile } from "../../src/app/plan/verdict-schema.ts";
import { AgentProposals, DecideResult, Proposed } from "../../src/app/propose/schema.ts";
import { Remarks } from "../../src/app/remarks/schema.ts";
import { Verification } from "../../src/app/verify/schema.ts";
import { Learned } from "../../src/core/learn/schema.ts";
import { Difference } from "../../src/core/plan/diff/schema.ts";
import { Plan } from "../../src/core/plan/schema.ts";
import { Status } from "../../src/core/status/schema.ts";

const SOURCES = {
  plan: Plan,
  config: Config,
  decisions: Decisions,
  decided: DecideResult,
  proposals: AgentProposals,
  proposed: Proposed,
  report: Report,
  verification: Verification,
  difference: Difference,
  verdicts: VerdictFile,
  lessons: Learned,
  diagnosis: Diagnosis,
  status: Status,
  remarks: Remarks,
};

for (const [name, schema] of Object.entries(SOURCES)) {
  const file = new URL(`../../schemas/${name}.schema.json`, import.meta.url);
  const json = `${JSON.stringify({ $schema: "https://json-schema.org/draft/2020-12/schema", ...schema }, null, 2)}\n`;
  if (!process.argv.includes("--check")) writeFileSync(file, json);
  else if (readFileSync(file, "utf8") !== json) {
    console.error(`schemas/${name}.schema.json is out of date. Run: npm run schemas`);
    process.exitCode = 1;
  }
}
