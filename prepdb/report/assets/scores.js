// The section "Trust": scores beside their baselines, with a glossary of the terms.

const GOLD_MEASURES = {
  bcubed_f: {
    term: "Classes: F",
    definition:
      "F (fuzzy B-Cubed) asks whether prepositions that share a class here share one in the gold standard, and the " +
      "reverse. 1 is full agreement; what is poor depends on the gold standard, so go by the baselines.",
  },
  ambiguity_tau: {
    term: "Number of senses: τ",
    definition:
      "Kendall's τ asks whether prepositions with more senses here have more in the gold standard: 1 if always, " +
      "0 by chance.",
  },
};
// The keys are columns of the query best_scores.
const BASELINES = {
  frequency_tuned: {
    term: "Frequency alone, tuned",
    definition: "As the next, with the frequency threshold that scores best on the gold standard.",
  },
  frequency: {
    term: "Frequency alone",
    definition:
      "The more frequent half in one class, the others alone; for τ, frequency itself. Frequent prepositions have " +
      "more senses, so it is hard to beat.",
  },
  shuffled: {
    term: "Shuffled",
    definition:
      "The first result, with prepositions of like frequency swapped at random. A score above it, with p below " +
      "0.05, has found more than frequency.",
  },
  one_cluster: {
    term: "All in one class",
    definition: "It scores well where the gold standard has a few large classes.",
  },
  random_soft: {
    term: "Random, soft",
    definition:
      "Each preposition in up to as many random classes as the gold standard gives it, so it is told the answer to τ.",
  },
  random_hard: { term: "Random, hard", definition: "Each preposition in one random class." },
};
const TUNING_GLOSSARY_ENTRY = {
  term: "Tuned, held out",
  definition:
    "The papers' methods try hundreds of settings. Tuned is the best of them on the gold standard, and so too high. " +
    "Held out chooses on other prepositions than those it scores.",
};
const BUNDLED_GOLD_DESCRIPTIONS = new Map([
  ["de-fine", "49 German prepositions in 32 classes, after the paper of 2016."],
  ["de-coarse", "47 German prepositions in 12 classes, after the paper of 2013."],
]);
const SENSE_GLOSSARY = [
  {
    term: "Read",
    definition:
      "A use is read if the model has looked at its sentence and tagged it with a sense. Unless all are read, they " +
      "are a random sample, and the shares are estimates for all uses.",
  },
  {
    term: "SNACS",
    definition:
      "The Semantic Network of Adposition and Case Supersenses (Schneider et al. 2018) is an inventory of " +
      "prepositions' meanings, such as Time, Goal and Topic. " +
      "prepdb's own senses are its function labels and three more.",
  },
  {
    term: "Senses and classes",
    definition:
      "They are two independent groupings of the same uses. A sense is a name from a fixed inventory, which tag " +
      "has learnt from labelled examples. A class is a group that classify finds without labels, from similar " +
      "contexts. A class often holds one sense of several prepositions, but it can split a sense or mix several.",
  },
];
const LABEL_MEASURES = {
  accuracy: { name: "Accuracy", baselineName: "commonest sense" },
  within_ami: { name: "Agreement inside each preposition (within-AMI)", baselineName: "chance" },
  ami: { name: "Agreement over all uses (AMI)", baselineName: "the preposition alone" },
};

function describeGoldStandard(gold) {
  if (!reportData.bundledGoldStandards.includes(gold)) return "A gold standard that was added to this store.";
  const sentences = [
    BUNDLED_GOLD_DESCRIPTIONS.get(gold),
    "It is a model-labelled reconstruction, so scores on it are not comparable with the published ones.",
  ];
  if (gold === reportData.designGoldStandard)
    sentences.push("It guided the design of classify, so it flatters the classes.");
  return sentences.join(" ");
}

function buildLabelScoreCells(row) {
  const { name, baselineName } = LABEL_MEASURES[row.measure];
  return [
    row.cross_validated ? `${row.label_set}, cross-validated` : row.label_set,
    name,
    row.value.toFixed(2),
    `${row.baseline.toFixed(2)}, ${baselineName}`,
    row.occurrences,
    String(row.run),
  ];
}

/** Create a table of the scores that the runs of the kind `kind` have on the user's labels, if there are any. */
function createLabelScores(kind) {
  const scoreRows = getRows("label_scores", { kind });
  if (!scoreRows.length) return null;
  return [
    createElement(
      "p",
      "These are the scores on your labels of single uses, never on those that a run was trained on. ",
      "1 is full agreement.",
    ),
    createTable(["Labels", "Measure", "Score", "Baseline", "Scored", "Run"], scoreRows.map(buildLabelScoreCells)),
    createElement("div.toolbar", createSqlDetails([buildSql("label_scores", { kind })])),
  ];
}

function createSenseAccuracy() {
  if (!namedSensesByPreposition.size) return createElement("p", describeMissingSenses());
  return [
    createElement("p.verdict", describeTagAccuracy()),
    createLabelScores(reportData.runKinds.tag) ??
      createElement(
        "p",
        "You have no labels that score these tags. To measure the accuracy on this corpus, run ",
        createLabelSampleCommand(),
        ", fill in the sheet, and run ",
        createCommand("labels add", ["mine", "sample.xlsx"], []),
        ".",
      ),
  ];
}

function renderGoldScores() {
  const goldNames = getDistinctValues(getRows("best_scores"), "gold");
  if (!goldNames.length) {
    const message =
      "Nothing has been scored against a gold standard that fits this corpus, so judge the classes by their " +
      "stability and their examples.";
    appendToSection("trust", createMissingGoldNote(message, createCommand("classify")));
    return;
  }
  const chartGrid = createWideGrid();
  const { classify, classification } = reportData.goldStandardByStudy;
  const defaultGold = [classify, classification, "de-fine", goldNames[0]].find((gold) => goldNames.includes(gold));
  const goldSelect = createSelect(
    "Gold standard",
    goldNames.map((gold) => [gold, gold]),
    (gold) => changeSettings("trust", { gold }),
  );
  let displayedGold;
  defineSetting("gold", { noun: "scores on the gold standard", resolve: (gold) => findName(goldNames, gold) });
  settingListeners.push(({ gold = defaultGold }) => {
    if (gold === displayedGold) return;
    displayedGold = goldSelect.value = gold;
    const names = Object.keys(GOLD_MEASURES).map((measure) => `scores-${measure}`);
    const figures = names.filter((name) => hasFigure(name, gold)).map((name) => createFigure(name, { variant: gold }));
    chartGrid.replaceChildren(...figures);
  });
  appendToSection(
    "trust",
    createElement(
      "p",
      "A gold standard lists the classes that each preposition belongs to. A score on one means something only where ",
      "it is above the baselines, which know nothing of meaning. A small lead may be chance, which the command ",
      "“prepdb runs compare” tests.",
    ),
    createGlossary(goldNames.map((gold) => ({ term: gold, definition: describeGoldStandard(gold) }))),
    goldNames.length > 1 && createElement("p", "Show the scores on ", goldSelect),
    chartGrid,
    createGlossary([...Object.values(GOLD_MEASURES), TUNING_GLOSSARY_ENTRY, ...Object.values(BASELINES)]),
  );
}

function renderTrust() {
  appendToSection(
    "trust",
    createElement("h3.subheading", "Named senses"),
    createSenseAccuracy(),
    createGlossary(SENSE_GLOSSARY),
    createElement("h3.subheading", "Classes"),
    createLabelScores(reportData.runKind),
  );
  renderGoldScores();
}

renderTrust();
