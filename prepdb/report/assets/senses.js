// The section "Senses": the named senses of each preposition, and the prepositions of each sense.

const PREPOSITIONS_PER_FIGURE = 12;

const namedSensesByPreposition = Map.groupBy(getRows("named_senses"), (row) => row.preposition);
const namedSensesBySense = Map.groupBy(getRows("named_senses"), (row) => row.sense);

/** Return the bundled definition of the sense, or null if it is from a user-defined inventory. */
function getSenseDefinition(row) {
  return row.sense_group === null ? null : reportData.senseDefinitions[row.sense];
}

function createSenseLink(sense) {
  return createLink(formatFragment(`sense=${sense}`), sense);
}

/** Return the [key, rows] entries of `groups` in descending order of their total occurrences. */
function sortGroupsByOccurrences(groups) {
  return [...groups].sort(([, a], [, b]) => sumColumn(b, "occurrences") - sumColumn(a, "occurrences"));
}

/** Return the accuracy of the tagger. If the runs of tag differ in it, each statement names its prepositions. */
function describeTagAccuracy() {
  const runsByVerdict = Map.groupBy(reportData.tagRuns, (run) => run.verdict);
  const statements = [...runsByVerdict].map(([verdict, runs]) => {
    if (runsByVerdict.size === 1) return verdict;
    const [first, ...others] = new Set(runs.flatMap((run) => run.prepositions));
    const names = others.length > 3 ? `${first} and ${others.length} others` : [first, ...others].join(", ");
    return `For ${names}: ${verdict}`;
  });
  return statements.join(" ");
}

function describeMissingSenses() {
  return reportData.tagRuns.length
    ? "A model has tagged only parts of this corpus with senses, and the report on such a part shows them."
    : "No model has tagged uses with named senses.";
}

function createSenseCard(sense, prepositionRows) {
  const [firstRow] = prepositionRows;
  const chips = prepositionRows
    .toSorted((a, b) => b.occurrences - a.occurrences)
    .map((row) => createChip(row.preposition, row.share, formatShareOfTotal(row.share, row.n), { sense }));
  const card = createElement(
    "div.card.sense-card",
    createElement("h3.card-title", sense, createElement("small.muted", firstRow.sense_group)),
    createElement("p.muted", getSenseDefinition(firstRow)),
    createCollapsibleList(chips, { visibleCount: 8, createContainer: createChipList, pluralNoun: "prepositions" }),
  );
  setCssVariables(card, { color: getSenseColor(sense) });
  return registerAnchor(card, `sense=${sense}`);
}

/** Create the bars of `prepositionGroups`, which are [preposition, rows] entries, and a link to each preposition. */
function createSenseOverview(prepositionGroups) {
  const figure = createSenseFigure(
    prepositionGroups.flatMap(([, rows]) => rows),
    {
      labelColumn: "preposition",
      title: "Senses of each preposition",
      onSelect: ({ preposition, sense }) => navigateTo(formatPrepositionFragment(preposition, { sense })),
    },
  );
  const chips = prepositionGroups.map(([preposition, [{ n }]]) =>
    createChip(preposition, 0, `${formatInteger(n)} read`),
  );
  return createElement("div.figure-with-aside", figure, createChipList(chips));
}

function describeSenseIntervals() {
  if (getRows("named_senses").some((row) => row.low !== null)) {
    return "The 95% intervals, in parentheses after a share, include the tagger's error.";
  }
  return [
    "There are no intervals, because the tagger's error is unmeasured here. To measure it, label the sample that ",
    createLabelSampleCommand(),
    " draws.",
  ];
}

function createLabelSampleCommand() {
  const [[mostFrequentPreposition]] = sortGroupsByOccurrences(namedSensesByPreposition);
  return createCommand("labels sample", [mostFrequentPreposition, "--sample", "100", "-o", "sample.xlsx"]);
}

function renderSenses() {
  if (!namedSensesByPreposition.size) {
    const message = `${describeMissingSenses()} Senses such as Time or Goal need prepdb's encoder extra.`;
    appendToSection("senses", createMissingResultsNote("tag", message, createCommand("tag")));
    return;
  }
  const cards = sortGroupsByOccurrences(namedSensesBySense).map(([sense, rows]) => createSenseCard(sense, rows));
  appendToSection(
    "senses",
    createElement("p", "Choose a part of a bar to see its sentences. ", describeSenseIntervals()),
    createCollapsibleList(sortGroupsByOccurrences(namedSensesByPreposition), {
      visibleCount: PREPOSITIONS_PER_FIGURE,
      createContainer: createSenseOverview,
      pluralNoun: "prepositions",
    }),
    createElement("h3.subheading", "The prepositions of each sense"),
    createElement(
      "p",
      "The most used come first. “40% of 300” means that the model read 300 uses of that preposition, and that ",
      "40% of its uses have this sense.",
    ),
    createCollapsibleList(cards, { visibleCount: 6, createContainer: createCardGrid, pluralNoun: "senses" }),
    createSqlToolbar("named_senses"),
  );
}

renderSenses();
