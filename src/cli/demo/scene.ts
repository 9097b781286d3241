import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runProgramSync } from "../../lib/programs.ts";
import type { Runtime } from "../../lib/runtime.ts";
import {
  type Account,
  type DemoForge,
  type DemoPull,
  type DemoRepository,
  type DemoThread,
  FORGES,
  type Sandbox,
} from "./forges.ts";

const CART = `import { type Coupon, discountFor } from "./coupons.ts";

export interface Item {
  cents: number;
  quantity: number;
}

export function total(items: Item[], coupon?: Coupon): number {
  const subtotal = items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
  const discount = coupon ? discountFor(coupon, subtotal) : 0;
  return subtotal;
}
`;

const COUPONS = `export interface Coupon {
  code: string;
  percent: number;
  expires: Date;
}

export function discountFor(coupon: Coupon, subtotal: number): number {
  if (coupon.expires < new Date()) return 0;
  return subtotal * coupon.percent / 100;
}
`;

const ROUNDED = "  return Math.round(subtotal * coupon.percent / 100);";

export interface Scene<Member> {
  pr: DemoPull;
  repo: DemoRepository;
  coderabbit: Account;
  author: Member;
  reviewer: Member;
  threads: Record<"discount" | "emptyCart" | "rounding" | "expiry" | "stacking", DemoThread>;
}

/** A pull request that two bots and a person have reviewed, and whose author has pushed a fix since. */
export function setScene<Member extends Account>(
  sandbox: Sandbox<Member>,
  forge: DemoForge = FORGES.github,
): Scene<Member> {
  const [author, reviewer] = [sandbox.user("pr-author"), sandbox.user("reviewer")];
  const [ownBot, coderabbit] = [sandbox.bot(forge.ownBot), sandbox.bot("coderabbitai")];
  const repo = sandbox.repository("acme/shop", { files: { "README.md": "# shop\n" } });
  repo.grant(reviewer, "write");
  const files = { "src/cart.ts": CART, "src/coupons.ts": COUPONS };
  const pr = repo.openPullRequest({ author, number: 123, title: "Add coupons to the cart", branch: "coupons", files });
  const remark = (by: Account, path: string, line: number, body: string): DemoThread =>
    pr.thread(by, { path, line, body });

  const threads = {
    discount: remark(ownBot, "src/cart.ts", 11, "`total()` works out the discount and then ignores it."),
    emptyCart: remark(ownBot, "src/cart.ts", 9, "`reduce` throws a TypeError when the cart is empty."),
    rounding: remark(
      coderabbit,
      "src/coupons.ts",
      9,
      `_⚠️ Potential issue_ | _🟠 Major_\n\n**The discount can be a fraction of a cent.**\n\n\`\`\`${forge.suggestionFence}\n${ROUNDED}\n\`\`\``,
    ),
    expiry: remark(
      coderabbit,
      "src/coupons.ts",
      8,
      "_⚠️ Potential issue_ | _🟡 Minor_\n\n**Expiry depends on the server's time zone.**",
    ),
    stacking: remark(reviewer, "src/cart.ts", 8, "Can a customer use two coupons at once?"),
  };
  pr.push({
    "src/cart.ts": CART.replace("return subtotal;", "return subtotal - discount;"),
    "src/coupons.ts": COUPONS.replace("  return subtotal * coupon.percent / 100;", ROUNDED),
  }, "Subtract the discount, in whole cents");
  return { pr, repo, coderabbit, author, reviewer, threads };
}

/** Answers the late objection with a commit in the author's clone, which nobody else can see yet. */
export async function commitFix(clone: Pick<Runtime, "cwd" | "env">): Promise<void> {
  const path = join(clone.cwd, "src", "coupons.ts");
  const fixed = (await readFile(path, "utf8")).replace(
    "coupon.expires < new Date()",
    "endOfDayUtc(coupon.expires) < Date.now()",
  );
  await writeFile(
    path,
    `${fixed}\nfunction endOfDayUtc(day: Date): number {\n  return new Date(day).setUTCHours(24, 0, 0, 0);\n}\n`,
  );
  const identity = ["-c", "user.name=pr-author", "-c", "user.email=pr-author@example.com"];
  const argv = ["git", ...identity, "commit", "-m", "Expire coupons at midnight UTC", "--", path];
  const { status, error, stderr } = runProgramSync({ argv, cwd: clone.cwd, env: clone.env });
  if (status !== 0) throw error ?? new Error(`the demo's git commit failed: ${stderr}`);
}
