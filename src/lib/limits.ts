// What threadplan reads at most. docs/limits.md says what happens past each.

const MB = 1024 * 1024;

export const LIMITS = {
  /** A plan, a configuration, decisions, a report, a reply, or a zip that holds a plan. */
  fileBytes: 32 * MB,
  /** Of YAML and JSON. */
  depth: 64,
  /** The pieces of a YAML text. The parser's memory grows with them. */
  yamlTokens: 3_000_000,
  aliasedCharacters: 1_000_000,
  findings: 25_000,
  /** Of any list in a report, which may hold results that are no findings. */
  reportListItems: 100_000,
  findingCharacters: 50_000,
  /** The findings without a thread that one plan lists. All of a full report would pass the limits of a plan. */
  withheldFindings: { count: 5000, characters: 4_000_000 },

  /** A file at a commit. Without a clone, GitHub's API sets a lower limit of its own. */
  codeBytes: 5 * MB,
  /** Workflows, pipelines and bots' configuration, which a pull request's author controls. */
  automation: {
    bytes: MB,
    /** With aliases written out. */
    values: 200_000,
    /** With `extends` and `!reference` worked in too. */
    resolvedValues: 1_000_000,
    includes: 150,
    expressionCharacters: 21_000,
    /** All the patterns of one `branches:` or `paths:`. */
    filterCharacters: 20_000,
    patternCharacters: 1000,
    braceAlternatives: 256,
  },

  /** Past these, a body is one request as a whole. */
  outline: { characters: 300_000, lines: 5000, containers: 4000, listItems: 1500, nesting: 16 },
  /** Past these, a body's markers are found without the Markdown parser. */
  exactMarkers: { characters: 66_000, lines: 1000, containers: 500, nesting: 16, delimiters: 2000 },

  /** A file with more open remarks gets no advice on which are twins or contradict each other. */
  comparedRemarks: 1000,

  responseBytes: 128 * MB,
  /** Of any list that a forge sends in pages. */
  listItems: 50_000,
  /** Where each page has a fixed size of 100. */
  pages: 500,
} as const;

/** A limit as messages state it. Not by locale, since the text can end up in a plan. */
export function spelt(limit: number): string {
  return limit % MB === 0 ? `${limit / MB} MB` : String(limit).replace(/\B(?=(?:\d{3})+$)/g, ",");
}
