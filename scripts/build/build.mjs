// Builds dist/: the command line, the library, its types and the bundled packages' licences.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bundle, ROOT } from "./bundle.mjs";
import { declarations } from "./declarations.mjs";
import { notices } from "./notices.mjs";

const dist = join(ROOT, "dist");
await rm(dist, { recursive: true, force: true });
const metafile = await bundle(dist);
await writeFile(join(dist, "THIRD-PARTY-NOTICES.txt"), notices(metafile, ROOT));
await mkdir(join(dist, "types"));
await writeFile(join(dist, "types/mod.d.ts"), declarations(ROOT));
