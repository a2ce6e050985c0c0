// The opening lines: what was found, what a model did, and how far to trust it.

const OVERVIEW_ITEM_COUNT = 3;

function describeFrequentPrepositions() {
  const items = getRows("frequencies", { is_counted: true })
    .slice(0, OVERVIEW_ITEM_COUNT)
    .map(({ preposition, frequency }) => [
      createPrepositionLink(preposition),
      ` (${formatPercent(frequency / reportData.occurrenceCount)})`,
    ]);
  return items.length ? ["The most frequent prepositions: ", joinChildren(items), ". "] : "No prepositions. ";
}

function describeFrequentSenses() {
  const total = sumColumn(getRows("named_senses"), "occurrences");
  const items = sortGroupsByOccurrences(namedSensesBySense)
    .slice(0, OVERVIEW_ITEM_COUNT)
    .map(([sense, rows]) => [createSenseLink(sense), ` (${formatPercent(sumColumn(rows, "occurrences") / total)})`]);
  return items.length > 0 && ["The most frequent senses of the tagged ones: ", joinChildren(items), ". "];
}

function describeStrongestPairs() {
  const items = getRows("government")
    .slice(0, OVERVIEW_ITEM_COUNT)
    .map((row) => createLink("#grammar", `${row.governor} ${row.preposition}`));
  return items.length > 0 && ["The strongest government: ", joinChildren(items), "."];
}

function describeTagging() {
  if (!namedSensesByPreposition.size) return `${describeMissingSenses()} `;
  const readCount = sumColumn(getRows("named_senses"), "count");
  const frequencyRows = getRows("frequencies").filter((row) => namedSensesByPreposition.has(row.preposition));
  const useCount = sumColumn(frequencyRows, "outside_units");
  const models = getDistinctValues(reportData.tagRuns, "model").map((model) => model.split("@")[0].split("/").at(-1));
  const inventories = reportData.tagRuns.map((run) =>
    run.has_bundled_inventory ? "the SNACS inventory" : `your label set ${run.label_set}`,
  );
  return [
    `A model (${models.join(", ")}) read `,
    readCount < useCount
      ? `a random sample of ${formatInteger(readCount)} of the ${formatCount(useCount, "use")}`
      : `all ${formatCount(readCount, "use")}`,
    ` of ${formatCount(namedSensesByPreposition.size, "preposition")}, and tagged each with a sense from `,
    `${[...new Set(inventories)].join(" or ")}. `,
    frequencyRows.some((row) => row.is_unit || row.outside_units < row.frequency) &&
      "It reads a complex preposition as one use. ",
  ];
}

function describeClassification() {
  const classCount = getRows("classes").length;
  if (!classCount) return null;
  return [
    "Without labels, an algorithm grouped ",
    getRows("polysemy", { is_sampled: true }).length > 0 && "a random sample of ",
    `${formatCount(sumColumn(getRows("polysemy"), "classified"), "use")} into `,
    createLink("#classes", formatCount(classCount, "class", "classes")),
    ", which are independent of the senses.",
  ];
}

function describeReliability() {
  const classes = getRows("classes");
  const stableCount = classes.filter((row) => row.stability >= reportData.minStability).length;
  // The verdict has the form "advice: evidence". The section Classes has all of it.
  const [classAdvice] = reportData.classVerdict?.split(":") ?? [];
  return [
    namedSensesByPreposition.size > 0 && `${describeTagAccuracy()} `,
    classes.length > 0 && `${classAdvice}: ${stableCount} of ${classes.length} are stable. `,
    "Counts follow the corpus's annotation, with any errors of its parser. ",
    createLink("#trust", "Scores and terms"),
  ];
}

function renderOverview() {
  appendToSection(
    "overview",
    createGlossary([
      {
        term: "Found",
        definition: [describeFrequentPrepositions(), describeFrequentSenses(), describeStrongestPairs()],
      },
      { term: "By a model", definition: [describeTagging(), describeClassification()] },
      { term: "Reliability", definition: describeReliability() },
    ]),
  );
}

renderOverview();
