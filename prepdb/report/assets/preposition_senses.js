// The explorer's named senses of one preposition: their shares in each subcorpus, and their sentences.

const EXAMPLES_PER_CARD = 4;
const WHOLE_CORPUS_LABEL = "whole corpus";

// With a single selected corpus, its own bar is the one for the whole.
const selectedCorpusNames = getRows("corpora").map((row) => row.name);
const comparedSubcorpora = getRows("subcorpora").filter(
  (row) => selectedCorpusNames.length > 1 || !selectedCorpusNames.includes(row.name),
);

function createExampleList(exampleRows) {
  const items = exampleRows.map((row) =>
    createElement(
      "li",
      row.before,
      createElement("mark", row.word),
      row.after,
      createElement("small", `${row.typical ? "typical" : "random"}, ${row.id}`),
    ),
  );
  return createElement("ul.examples", items);
}

function createShareBar({ share, low, high }) {
  return setCssVariables(createElement("div.share-bar"), {
    share: `${100 * share}%`,
    low: `${100 * (low ?? share)}%`,
    high: `${100 * (high ?? share)}%`,
  });
}

/** Return the sentences of a sense that were drawn from `subcorpus`, or else those for the whole corpus. */
function getSenseExamples(preposition, sense, subcorpus) {
  const names = subcorpus ? [subcorpus] : selectedCorpusNames;
  return getRows("examples", { preposition, sense }).filter(
    (row) => (row.typical && !subcorpus) || row.drawn_from?.some((name) => names.includes(name)),
  );
}

function formatReadCounts({ count, n }) {
  return `${formatInteger(count)} of the ${formatInteger(n)} read`;
}

function createPrepositionSenseCard(row) {
  const annotation = `${formatShareWithInterval(row)}, ${formatReadCounts(row)}`;
  return createElement(
    "div.card",
    createElement("h3.card-title", createSenseLink(row.sense), createElement("small.muted", annotation)),
    createShareBar(row),
    createElement("p.muted", getSenseDefinition(row)),
    createExampleList(getSenseExamples(row.preposition, row.sense).slice(0, EXAMPLES_PER_CARD)),
  );
}

/** Create the sentences of `preposition` that have `sense`, in `subcorpus` if that is given. */
function createSelectedSentences(preposition, sense, subcorpus) {
  const [shareRow] = subcorpus
    ? getRows("subcorpus_senses", { preposition, sense, corpus: subcorpus })
    : getRows("named_senses", { preposition, sense });
  const heading = createElement("h3", `${preposition} as ${sense} in ${subcorpus ?? `the ${WHOLE_CORPUS_LABEL}`}`);
  if (!shareRow) return [heading, createElement("p", "None of the uses that were read there has this sense.")];
  return [
    heading,
    createElement("p.muted", `${formatShareWithInterval(shareRow)}, ${formatReadCounts(shareRow)}`),
    createExampleList(getSenseExamples(preposition, sense, subcorpus)),
    createElement(
      "p.muted",
      "For more, run ",
      createCommand("examples", [preposition, "--sense", sense], subcorpus && [subcorpus]),
    ),
  ];
}

/** Create the lists that choose a sense and a subcorpus, above their sentences. `showSettings` updates all three. */
function createSentencePanel(preposition, senseRows) {
  const senseSelect = createSelect(
    "Sense",
    [["", "choose a sense"], ...senseRows.map(({ sense }) => [sense, sense])],
    (sense) => changeSettings("explorer", { sense }),
  );
  const subcorpusSelect = createSelect(
    "Subcorpus",
    [["", WHOLE_CORPUS_LABEL], ...comparedSubcorpora.map(({ name }) => [name, name])],
    (subcorpus) => changeSettings("explorer", { subcorpus }),
  );
  const sentences = createElement("div");
  sentences.setAttribute("aria-live", "polite");
  const controls = createElement(
    "p.controls",
    createLabelledControl("Sentences with", senseSelect),
    comparedSubcorpora.length > 0 && createLabelledControl("in", subcorpusSelect),
  );

  function showSettings({ sense, subcorpus }) {
    senseSelect.value = sense ?? "";
    subcorpusSelect.value = subcorpus ?? "";
    sentences.replaceChildren(
      sense ? createElement("div.card", createSelectedSentences(preposition, sense, subcorpus)) : "",
    );
  }

  return setProperties(createElement("div.sentence-panel", controls, sentences), { tabIndex: -1, showSettings });
}

function createSubcorpusSenseFigure(preposition, senseRows) {
  const rows = [
    ...senseRows.map((row) => ({ ...row, corpus: WHOLE_CORPUS_LABEL })),
    ...getRows("subcorpus_senses", { preposition }).map((row) => ({ ...row, subcorpus: row.corpus })),
  ];
  return createSenseFigure(rows, {
    labelColumn: "corpus",
    title: `Senses of ${preposition}`,
    onSelect: ({ sense, subcorpus }) => navigateTo(formatPrepositionFragment(preposition, { sense, subcorpus })),
  });
}

function createSubcorpusKey(preposition) {
  const entries = comparedSubcorpora.map((row) => {
    const [shareRow] = getRows("subcorpus_senses", { preposition, corpus: row.name });
    const readCount = formatCount(shareRow?.n ?? 0, "use");
    return { term: row.name, definition: [describeSubcorpus(row), ` The model read ${readCount} of ${preposition}.`] };
  });
  return entries.length > 0 && createGlossary(entries);
}

function createNamedSenseDetails({ preposition, outside_units: useCount }) {
  if (!namedSensesByPreposition.size) return [];
  const senseRows = namedSensesByPreposition.get(preposition);
  if (!senseRows) {
    const remedy = useCount > 0 && [" To tag it, run ", createCommand("tag", [preposition]), "."];
    return createElement("p.note", "It has no named senses.", remedy);
  }
  return [
    createElement("h3.subheading", "Named senses"),
    createElement(
      "p",
      `The model read ${formatInteger(senseRows[0].n)} of ${formatCount(useCount, "use")}. `,
      "Choose a part of a bar to see its sentences.",
    ),
    createElement(
      "div.figure-with-aside",
      createSubcorpusSenseFigure(preposition, senseRows),
      createSentencePanel(preposition, senseRows),
    ),
    createSubcorpusKey(preposition),
    createCollapsibleList(senseRows.map(createPrepositionSenseCard), {
      visibleCount: 4,
      createContainer: createWideGrid,
      pluralNoun: "senses",
    }),
  ];
}
