// The sections "Polysemy" and "Classification": the nine figures of the two papers, for this corpus.

const POLYSEMY_FIGURES = [
  "singletons",
  "silhouettes",
  "centroid-evaluation",
  "preposition-evaluation",
  "centroid-ambiguity",
  "preposition-ambiguity",
];
const CLASSIFICATION_FIGURES = ["methods", "feature-sets", "predicted-senses"];

function createStudyIntroduction(study, paperDescription) {
  const gold = reportData.goldStandardByStudy[study];
  const scoring = reportData.bundledGoldStandards.includes(gold)
    ? `Scored on ${gold}, a model-labelled reconstruction: the figures are not comparable with the published ones.`
    : `Scored on ${gold}.`;
  return createElement("p", `The figures of ${paperDescription}. ${scoring}`);
}

/** Create a note that says why `study` has no scores to draw. */
function createUnscoredStudyNote(study) {
  if (!reportData.hasApplicableGoldStandard) {
    const message = "These figures need a gold standard, and the store has none for this corpus's prepositions.";
    return createMissingGoldNote(message, createCommand("study", [study]));
  }
  const hasCurrentRuns = getRows("studies", { study, stale: false }).length > 0;
  const message = hasCurrentRuns
    ? "The study has not been scored on a gold standard that fits yet."
    : "The study has not been run.";
  return createMissingResultsNote(study, message, createCommand("study", [study]));
}

/** Fill the section of `study` with the figures `figureNames`, or with a note if it has no scores. */
function renderStudy(study, paperDescription, figureNames) {
  if (!reportData.goldStandardByStudy[study]) {
    appendToSection(study, createUnscoredStudyNote(study));
    return;
  }
  const figures = figureNames.map((name) => createFigureParts(name));
  appendToSection(study, createStudyIntroduction(study, paperDescription), createWideGrid(figures));
}

renderStudy("polysemy", "Springorum, Schulte im Walde and Utt (2013)", POLYSEMY_FIGURES);
renderStudy("classification", "Köper and Schulte im Walde (2016)", CLASSIFICATION_FIGURES);
