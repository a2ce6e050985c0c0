// The section "Grammar": government and complex prepositions, neither of which needs a run.

const MAX_SUMMARY_PAIRS = 200;
const PARTIAL_SCAN_NOTE =
  " They are counted in some 20 million tokens from all over the corpus, so the counts are below those of the whole.";

const writtenFormsByPreposition = new Map(getRows("written_forms").map((row) => [row.preposition, row]));

/** Return whether a row of frequencies is a unit of the lexicon, or a group that the corpus annotates as fixed. */
function isComplexPreposition({ preposition, is_unit: isUnit }) {
  return isUnit || (writtenFormsByPreposition.get(preposition)?.is_multiword ?? preposition.includes(" "));
}

function createGovernmentTable(governmentRows) {
  const hasPronominalAdverbs = getRows("government").some((row) => row.pronominal_adverbs > 0);
  const includeIfAdverbs = (cell) => (hasPronominalAdverbs ? [cell] : []);
  const rows = governmentRows.map((row) => [
    row.governor,
    row.governor_class,
    [createPrepositionLink(row.preposition), row.shown_case && ` + ${row.shown_case}`],
    row.count,
    ...includeIfAdverbs(row.pronominal_adverbs),
    formatPercent(row.share),
    createElement("span.sentence", row.example),
  ]);
  const headers = [
    "Word",
    "Word class",
    "Takes",
    "Uses",
    ...includeIfAdverbs("As adverb"),
    "Of its phrases",
    "Example",
  ];
  return createTable(headers, rows);
}

/** Return the sentences that say what the counts of `governmentRows` include. */
function describeGovernmentCounts(governmentRows) {
  return [
    governmentRows.some((row) => row.pronominal_adverbs > 0) &&
      " “As adverb” counts the uses in which the preposition is part of a pronominal adverb, such as darauf.",
    !reportData.isFullyScanned && PARTIAL_SCAN_NOTE,
  ];
}

function createGovernmentSummary() {
  const governmentRows = getRows("government").slice(0, MAX_SUMMARY_PAIRS);
  if (!governmentRows.length) return createElement("p.note", "No word takes a preposition often enough to tell.");
  return [
    createElement(
      "p",
      `The ${formatCount(governmentRows.length, "strongest pair")} of a word and the preposition that it selects. `,
      "Choose a preposition for its own governors.",
      describeGovernmentCounts(governmentRows),
    ),
    createCollapsibleList(governmentRows, {
      visibleCount: 10,
      createContainer: createGovernmentTable,
      pluralNoun: "pairs",
    }),
  ];
}

function createComplexPrepositionSummary() {
  const frequencyRows = getRows("frequencies").filter(isComplexPreposition);
  if (!frequencyRows.length) {
    return createElement(
      "p.note",
      "The corpus annotates none as a fixed group, and has none that prepdb lists for this language. To add your ",
      "own, write one on each line of my-units.txt, and run ",
      createCommand("lexicon add", ["my-units.txt"], []),
      ".",
    );
  }
  const maxFrequency = frequencyRows[0].frequency;
  const chips = frequencyRows.map(({ preposition, frequency }) =>
    createChip(preposition, Math.sqrt(frequency / maxFrequency), formatInteger(frequency)),
  );
  return [
    createElement("p", "Those of prepdb's lexicon, and those that the corpus annotates as fixed groups of words."),
    createCollapsibleList(chips, {
      visibleCount: 24,
      createContainer: createChipList,
      pluralNoun: "complex prepositions",
    }),
  ];
}

function renderGrammar() {
  appendToSection(
    "grammar",
    createElement("h3.subheading", "Government"),
    createGovernmentSummary(),
    createElement("h3.subheading", "Complex prepositions"),
    createComplexPrepositionSummary(),
    createSqlToolbar("government", "frequencies", "written_forms"),
  );
}

renderGrammar();
