// What the demo's bots can find in the shop's code. They are simple patterns, so a fix in other words may go unnoticed.

export interface Finding {
  /** The title of the remark in the scene that this belongs under. */
  topic?: string;
  path: string;
  line: number;
  says: string;
}

export type Rule = Omit<Finding, "line"> & { pattern: RegExp };

const EXPIRY = "Expiry depends on the server's time zone.";

export const REVIEW_RULES: readonly Rule[] = [
  {
    topic: "The discount can be a fraction of a cent.",
    path: "src/coupons.ts",
    pattern: /return subtotal \* coupon\.percent \/ 100/,
    says: "The discount is not rounded to whole cents.",
  },
  {
    topic: EXPIRY,
    path: "src/coupons.ts",
    pattern: /coupon\.expires < new Date\(\)/,
    says: "A coupon ends at whatever hour `expires` holds. Let it last until midnight UTC.",
  },
  {
    topic: EXPIRY,
    path: "src/coupons.ts",
    pattern: /coupon\.expires\.set\w+\(/,
    says: "This changes `coupon.expires` on every call. Copy the date first.",
  },
  {
    topic: "`total()` works out the discount and then ignores it.",
    path: "src/cart.ts",
    pattern: /return subtotal;/,
    says: "The total does not include the discount.",
  },
];

export const LINT_RULES: readonly Rule[] = [
  { path: "src/coupons.ts", pattern: /\bif \(.*\.set\w+\(/, says: "Do not call a setter inside a condition." },
];

export function findingsIn(rules: readonly Rule[], read: (path: string) => string | undefined): Finding[] {
  return rules.flatMap(({ pattern, ...finding }) => {
    const line = (read(finding.path) ?? "").split("\n").findIndex((text) => pattern.test(text)) + 1;
    return line > 0 ? [{ ...finding, line }] : [];
  });
}
