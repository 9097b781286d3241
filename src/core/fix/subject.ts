// The message of a fix's commit, which speaks of the change and never of the review.
import { changedLines, type CodeChange } from "./change.ts";

const LONGEST_SUBJECT = 72;
const LONGEST_MESSAGE = 2000;
const ABOUT_THE_REVIEW =
  /\breview(?:ers?|ed)?\b|\bfeedback\b|\bnitpick|\bas (?:suggested|requested)\b|\bPR comments?\b|(?:^|\s)[@#]\w|#discussion_r/i;
const LONGEST_CODE = 32;
const DECLARED = /\b(?:function|class|interface|type|def|fn|func|struct|const|let|var)\s+([A-Za-z_$][\w$]*)/;
const FUNCTION = /\b(?:function|def|fn|func)\s+([A-Za-z_$][\w$]*)/;
const ASSIGNED = /^(?:(?:const|let|var) )?([\w$.]+)\s*=[^=]/;
const IMPORT = /^(?:import|from\s+\S+\s+import|use|using|#include)\s/;
const COMMENT = /^(?:\/\/|\/\*|\*[\s/]|#\s|<!--|--\s)/;
const STRING = /"[^"]*"|'[^']*'/g;
const COMMAND =
  /^(?:Add|Allow|Avoid|Catch|Close|Convert|Correct|Declare|Delete|Document|Drop|Escape|Extract|Fix|Guard|Handle|Import|Initiali[sz]e|Log|Make|Move|Narrow|Pass|Prevent|Quote|Reject|Remove|Rename|Replace|Restore|Return|Set|Simplify|Specify|Update|Use|Validate|Wrap) \S+ \S/;
/** Several of those verbs are nouns too, as in "Import of Tuple is not used". */
const STATEMENT =
  /^\S+ of\b|\b(?:is|are|was|has|have|does|doesn't|can|could|may|might|must|should|will|needs|lacks|fails|missing)\b/;
/** Words that mean something only beside the remark's lines. */
const POINTS_AT_LINES = /\b(?:this|that|these|those|it|here|above|below|lines?|suggestion)\b/i;
/** Leaves out what a forge or CI would act on in a commit message: references, links and `[skip ci]`. */
const PLAIN = /^[\w `'".,()/+=<>-]+$/;
const TICKET = /\b[A-Z]{2,}-\d+\b/;

/**
 * The fixer's own message where it speaks of the change alone, or else the most telling subject that does.
 * `names` are the review's keys and logins. `claim` is the remark whose suggestion the change is.
 */
export function commitMessage(change: CodeChange, offered: string, names: readonly string[], claim?: string): string {
  const isFit = (message: string): boolean => {
    const words = new Set(message.toLowerCase().split(/[^\w-]+/));
    return message !== "" && message.length <= LONGEST_MESSAGE && !/[^\P{Cc}\n\t]/u.test(message) &&
      message.split("\n", 1)[0]!.length <= LONGEST_SUBJECT && !ABOUT_THE_REVIEW.test(message) &&
      !names.some((name) => words.has(name.toLowerCase()));
  };
  const subjects = subjectsFor(change, claim);
  return [offered.replace(/\r\n?/g, "\n").trim(), ...subjects].find(isFit) ?? subjects.at(-1)!;
}

function subjectsFor(change: CodeChange, claim: string = ""): string[] {
  const [path = "", ...others] = change.paths;
  if (others.length > 0) return subjectsForSeveral(change);
  if (isDeletion(change)) return [`Delete ${path}`, `Delete ${path.split("/").at(-1)}`];
  const headline = claim.replace(/[\u201c\u201d]/g, '"').split(/(?<=\S)\.(?:\s|$)/, 1)[0]!;
  const isCommand = COMMAND.test(headline) && !STATEMENT.test(headline) && PLAIN.test(headline) &&
    !POINTS_AT_LINES.test(headline) &&
    !TICKET.test(headline) && !claim.startsWith(`${headline.replace(/\.+$/, "")}...`);
  const name = path.split("/").at(-1)!;
  // What was done matters more than where, so a long subject loses its folders first, and then its file.
  const placed = (deed: string): string[] => [`${deed} ${path}`, `${deed} ${name}`, deed.replace(/ \w+$/, "")];
  return [
    ...isCommand ? [...headline.includes(name) ? [] : [`${headline} in ${name}`], headline] : [],
    ...deedsOf(change).flatMap(placed),
    `Update ${path}`,
    `Update ${name}`,
  ];
}

/** Says what was done in the file that changed most, and names or counts the others. */
function subjectsForSeveral({ paths, diff }: CodeChange): string[] {
  const parts = diff.split(/^(?=diff --git )/m);
  const [main, ...others] = paths.map((path) => ({
    name: path.split("/").at(-1)!,
    paths: [path],
    diff: parts.find((part) => part.split("\n", 1)[0]!.endsWith(` b/${path}`)) ?? "",
  })).sort((a, b) => changedLines(b.diff).length - changedLines(a.diff).length);
  const counted = others.length === 1 ? "another file" : `${others.length} other files`;
  const rests = others.length === 1 ? [others[0]!.name, counted] : [counted];
  const [verb, restVerb] = [isDeletion(main!) ? "Delete" : "Update", others.every(isDeletion) ? "delete" : "update"];
  const joint = verb.toLowerCase() === restVerb ? " and" : `, and ${restVerb}`;
  const deeds = isDeletion(main!) ? [] : deedsOf(main!);
  return [
    ...deeds.flatMap((deed) => rests.map((rest) => `${deed} ${main!.name}, and ${restVerb} ${rest}`)),
    ...rests.map((rest) => `${verb} ${main!.name}${joint} ${rest}`),
  ];
}

function isDeletion({ diff }: CodeChange): boolean {
  return /^deleted file mode /m.test(diff);
}

/** What the diff does, each ending in the word that leads to the file's name. */
function deedsOf({ diff }: CodeChange): string[] {
  const lines = changedLines(diff);
  const signed = (sign: string): string[] =>
    lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1).trim()).filter(Boolean);
  const isAllComments = [...signed("-"), ...signed("+")].every((line) => COMMENT.test(line));
  const [removed = [], added = []] = ["-", "+"].map((sign) =>
    signed(sign).filter((line) => isAllComments || !COMMENT.test(line))
  );
  if (lines.length === 0) return [];
  if (signed("-").join("").replace(/\s/g, "") === signed("+").join("").replace(/\s/g, "")) {
    return ["Change the spacing in"];
  }
  if (added.length === 0) return namesOf(removed).map((what) => `Remove ${what} from`);
  if (removed.length === 0) return namesOf(added).map((what) => `Add ${what} to`);
  const both = [...removed, ...added];
  if (isAllComments) return ["Reword a comment in"];
  const [was, now] = differingParts(removed.join(" "), added.join(" "));
  const declared = declaredIn(both);
  const part = both.every((line) => IMPORT.test(line)) ? "the imports" : declared;
  // A name that the change replaces is no longer a place in the file.
  const isPlace = part && !namesIn([was, now]).includes(part);
  const within = (word: string): string[] => [...isPlace ? [`${word} ${part} in`] : [], word];
  const exact = was === now || ![was, now].every(isQuotable)
    ? []
    : was && now
    ? within("in").map((where) => `Replace \`${was}\` with \`${now}\` ${where}`)
    : was
    ? within("from").map((where) => `Remove \`${was}\` ${where}`)
    : within("to").map((where) => `Add \`${now}\` ${where}`);
  const around = part ?? DECLARED.exec(/^@@ .* @@(.*)/m.exec(diff)?.[1] ?? "")?.[1];
  return [
    ...exact,
    ...part === "the imports" ? [] : outlinesOf(removed, added),
    ...around ? [`Update ${around} in`] : [],
  ];
}

/** For a change that is too long to quote. */
function outlinesOf(removed: readonly string[], added: readonly string[]): string[] {
  const [before = "", after = ""] = [removed[0], added[0]];
  const [was, now] = [before, after].map((line) => FUNCTION.exec(line)?.[1]);
  const isRename = was && now && was !== now && before.replace(was, now) === after;
  const [target, newTarget] = [before, after].map((line) => ASSIGNED.exec(line)?.[1]);
  const known = new Set(namesIn(removed));
  const fresh = [...new Set(namesIn(added))].filter((name) => name.length > 2 && !known.has(name));
  const gains = (pattern: RegExp): boolean =>
    added.filter((line) => pattern.test(line)).length > removed.filter((line) => pattern.test(line)).length;
  const withoutStrings = (lines: readonly string[]): string => lines.map((line) => line.replace(STRING, '""')).join();
  return [
    ...isRename ? [`Rename ${was} to ${now} in`, `Rename ${was} in`] : [],
    ...was && was === now && before !== after ? [`Change the signature of ${was} in`] : [],
    ...target && target === newTarget && removed.length === 1 ? [`Change how ${target} is set in`] : [],
    ...fresh.length > 0 && fresh.length <= 2 ? [`Use ${fresh.map((name) => `\`${name}\``).join(" and ")} in`] : [],
    ...gains(/^(?:\} ?)?(?:except\b.*:|catch\b.*\{)$/) ? ["Handle an error in"] : [],
    ...gains(/^if\b.*[:{]$/) ? ["Add a condition to"] : [],
    ...withoutStrings(removed) === withoutStrings(added) ? ["Change quoted text in"] : [],
  ];
}

/** Leaves out the words in strings. */
function namesIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => line.replace(STRING, "").match(/[A-Za-z_$][\w$]*/g) ?? []);
}

/** What whole lines are, when they are only added or only removed. */
function namesOf(lines: readonly string[]): string[] {
  const isOne = lines.length === 1;
  if (lines.every((line) => COMMENT.test(line))) return ["a comment"];
  const isImport = lines.every((line) => IMPORT.test(line));
  const declared = !isImport && declaredIn(lines);
  const code = lines.join(" ").replace(/;$/, "");
  const called = /^(?:await )?([\w$.]+)\(/.exec(code)?.[1];
  return [
    declared,
    isQuotable(code) && `\`${code}\``,
    isImport && (isOne ? "an import" : "imports"),
    /^if\b/.test(code) && "a condition",
    isOne && called && `a call of ${called}`,
  ].filter((name): name is string => !!name);
}

function declaredIn(lines: readonly string[]): string | undefined {
  return lines.map((line) => !COMMENT.test(line) && DECLARED.exec(line)?.[1]).find((name) => !!name) || undefined;
}

function isQuotable(code: string): boolean {
  const isWhole = !/["'()[\]]/.test(code.replace(STRING, "").replace(/\([^()]*\)|\[[^[\]]*\]/g, ""));
  return isWhole && code.length <= LONGEST_CODE && !/[`#@]|!\d|\[[^\]]*(?:skip|ci)|:\/\/|\p{C}/iu.test(code) &&
    !TICKET.test(code);
}

/** What is left of two texts without the words that they share at the start and at the end. */
function differingParts(before: string, after: string): [string, string] {
  const [was = [], now = []] = [before, after].map((text): string[] =>
    text.match(/[\w$]+|[-+*/%=!<>&|?]+|\s+|./gu) ?? []
  );
  const shortest = Math.min(was.length, now.length);
  let [start, end] = [0, 0];
  while (start < shortest && was[start] === now[start]) start++;
  while (start + end < shortest && was.at(-1 - end) === now.at(-1 - end)) end++;
  const middle = (words: string[]): string => {
    const text = words.slice(start, words.length - end).join("").trim();
    return text.replace(/^,\s*|\s*,$/g, "") || text;
  };
  return [middle(was), middle(now)];
}
