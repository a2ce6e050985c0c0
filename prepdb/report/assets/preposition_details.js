// The explorer's content for one preposition: its counts, classes, examples, neighbours, governors and sketch.

const WORD_CLASSES = ["verb", "noun", "adjective"];
const MAX_LISTED_UNITS = 5;
const relationLabels = new Map(reportData.relations);

/** Create a note on how many occurrences of a row of frequencies belong to a complex preposition, if any do. */
function createUnitMembershipNote({ preposition, frequency, outside_units: useCount, is_counted: isCounted }) {
  if (!isCounted) return createElement("p.muted", "Its occurrences also count for the prepositions in it.");
  if (useCount >= frequency) return null;
  const units = [...new Set(writtenFormsByPreposition.get(preposition)?.units)].slice(0, MAX_LISTED_UNITS);
  return createElement(
    "p.muted",
    `In ${formatInteger(frequency - useCount)} of these, it is part of a complex preposition`,
    units.length > 0 && [", such as ", joinChildren(units.map(createPrepositionLink))],
    ". ",
    useCount > 0
      ? `Its senses, classes and governors describe only the other ${formatInteger(useCount)}.`
      : "So it has no senses, classes or governors of its own.",
  );
}

function createPrepositionClassCard(row) {
  const annotation = createElement(
    "small.muted",
    `${formatClassShare(row)}, `,
    createLink(formatFragment(`class=${row.class}`), `class ${row.class}`),
    row.stability < reportData.minStability && ", unstable",
  );
  return createElement(
    "div.card",
    createElement("h3.card-title", row.nouns?.join(", ") ?? row.label, annotation),
    createShareBar(row),
    row.verbs && createElement("p.muted", row.verbs.join(", ")),
    createExampleList(getRows("examples", { preposition: row.preposition, class: row.class })),
  );
}

/** Create the notes that say why `preposition` has no class, or that its classes are unstable. */
function createClassificationNotes(preposition) {
  const [polysemyRow] = getRows("polysemy", { preposition });
  if (!polysemyRow) {
    const prepositions = [...getDistinctValues(getRows("polysemy"), "preposition"), preposition].join(",");
    return createElement(
      "p.note",
      "It is in no class: by default, classify takes up to 100 frequent prepositions, and no abbreviations. ",
      "To include it, run ",
      createCommand("classify", ["--prepositions", prepositions]),
      ".",
    );
  }
  const isUnstable = polysemyRow.agreement !== null && polysemyRow.agreement < reportData.minStability;
  return [
    polysemyRow.senses === 0 && createElement("p.note", "It is in no class, since all its uses are in fixed phrases."),
    isUnstable && createElement("p.note", "Independent fits divide its uses in other ways, so do not rely on these."),
  ];
}

function createClassDetails(preposition) {
  if (reportData.runKind !== reportData.runKinds.classify) return [];
  const cards = getRows("senses", { preposition }).map(createPrepositionClassCard);
  const fixedPhrases = getRows("fixed_phrases", { preposition }).map(
    (row) => `${row.phrase} (${formatCount(row.occurrences, "use")}, ${formatPercent(row.share)})`,
  );
  return [
    createElement("h3.subheading", "Classes"),
    createClassificationNotes(preposition),
    createCollapsibleList(cards, { visibleCount: 4, createContainer: createWideGrid, pluralNoun: "classes" }),
    fixedPhrases.length > 0 &&
      createElement("p", createElement("span.muted", "Fixed phrases, in no class: "), fixedPhrases.join(", ")),
  ];
}

/** Create the card of examples that have neither a class nor a sense. */
function createUnclassifiedExamples(preposition) {
  const exampleRows = getRows("examples", { preposition, class: null, sense: null });
  if (!exampleRows.length) return [];
  return createWideGrid(createElement("div.card", createElement("h3", "Examples"), createExampleList(exampleRows)));
}

function createNeighbourDetails(preposition) {
  const neighbourRows = getRows("neighbours", { preposition });
  if (!neighbourRows.length) return [];
  const maxCosine = neighbourRows[0].cosine;
  const chips = neighbourRows.map((row) =>
    setProperties(createChip(row.neighbour, row.cosine / maxCosine), { title: `cosine ${row.cosine.toFixed(3)}` }),
  );
  return [createElement("h3.subheading", "Takes nouns like those of"), createChipList(chips)];
}

/** Create the governors of `preposition` in `wordClass`, or in all word classes, and say how many are omitted. */
function createGovernorList(preposition, wordClass) {
  const governmentRows = getRows("government", { preposition, ...(wordClass && { governor_class: wordClass }) });
  const noun = wordClass ?? "word";
  if (!governmentRows.length) {
    return createElement("p", `No ${noun} takes it at least three times and more often than chance.`);
  }
  const rowsByClass = Map.groupBy(governmentRows, (row) => row.governor_class);
  const total = sumColumn(
    [...rowsByClass.values()].map(([firstRow]) => firstRow),
    "class_total",
  );
  const command = createCommand("government", [
    preposition,
    ...(wordClass ? ["--word-class", wordClass] : []),
    "-n",
    "0",
  ]);
  return [
    createElement(
      "p.muted",
      `${formatCount(total, noun)} ${total === 1 ? "takes" : "take"} it more often than chance, the strongest first.`,
      total > governmentRows.length && [
        ` These ${formatInteger(governmentRows.length)} are the strongest${wordClass ? "" : " of each word class"}; `,
        command,
        " lists all.",
      ],
      describeGovernmentCounts(governmentRows),
    ),
    createCollapsibleList(governmentRows, {
      visibleCount: 10,
      createContainer: createGovernmentTable,
      pluralNoun: `${noun}s`,
    }),
  ];
}

/** Create the governors of `preposition`, with a filter by word class that `showSettings` applies. */
function createGovernorDetails(preposition) {
  const select = createSelect(
    "Word class",
    [["", "all"], ...WORD_CLASSES.map((wordClass) => [wordClass, `${wordClass}s`])],
    (governors) => changeSettings("explorer", { governors }),
  );
  const list = createElement("div");
  let displayedWordClass = null;

  function showSettings({ governors: wordClass }) {
    if (wordClass === displayedWordClass) return;
    displayedWordClass = wordClass;
    select.value = wordClass ?? "";
    list.replaceChildren(...flattenChildren([createGovernorList(preposition, wordClass)]));
  }

  const element = createElement(
    "div.governors",
    createElement("h3.subheading", "Words that govern it"),
    createElement("p.controls", createLabelledControl("Word class", select)),
    list,
  );
  return setProperties(element, { showSettings });
}

function createCollocateColumn(relation, collocateRows) {
  const items = collocateRows.map((row) =>
    createElement(
      "li",
      createElement("span", row.feature),
      createElement("span.muted", formatInteger(row.count)),
      createElement("span.muted", row.log_dice.toFixed(1)),
    ),
  );
  return createElement(
    "div",
    createElement("h3", relationLabels.get(relation) ?? relation),
    createElement("ol", items),
  );
}

function createSketchDetails(preposition) {
  const rowsByRelation = Map.groupBy(getRows("sketches", { preposition }), (row) => row.relation);
  const heading = createElement("h3.subheading", "Sketch");
  if (!rowsByRelation.size) return [heading, createElement("p", "No word occurs with it twice in the same relation.")];
  // The built-in relations come first, in their declared order. Saved feature sets follow.
  const relations = [...new Set([...relationLabels.keys(), ...rowsByRelation.keys()])].filter((relation) =>
    rowsByRelation.has(relation),
  );
  return [
    heading,
    createElement(
      "p.muted",
      "Its strongest collocates in each relation, with their count and logDice. A count can differ from the uses ",
      "above: the sketch leaves out pronominal adverbs and prepositions that introduce a clause, includes those ",
      "inside complex prepositions, and counts a verb's reflexive and other uses together.",
    ),
    createElement(
      "div.collocate-grid",
      relations.map((relation) => createCollocateColumn(relation, rowsByRelation.get(relation))),
    ),
  ];
}

function createPrepositionDetails(preposition) {
  const [frequencyRow] = getRows("frequencies", { preposition });
  return flattenChildren([
    createUnitMembershipNote(frequencyRow),
    createNamedSenseDetails(frequencyRow),
    createClassDetails(preposition),
    createUnclassifiedExamples(preposition),
    createNeighbourDetails(preposition),
    createGovernorDetails(preposition),
    createSketchDetails(preposition),
  ]);
}
