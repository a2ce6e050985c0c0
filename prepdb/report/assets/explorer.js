// The section "Explorer": the choice of a preposition, and the settings that the URL fragment holds for it.

const [defaultPreposition] = frequencyByPreposition.keys();
const explorerPanel = createElement("div");
const prepositionSelect = createSelect(
  "Preposition",
  [...frequencyByPreposition].map(([preposition, count]) => [preposition, `${preposition} (${formatInteger(count)})`]),
  (preposition) => navigateTo(formatPrepositionFragment(preposition)),
);
let displayedPreposition;

/** Create the explorer's content for `preposition`. Its first element can take the focus. */
function createExplorerContent(preposition) {
  if (!frequencyByPreposition.has(preposition)) {
    const note = createElement("p.note", formatNotFoundMessage(preposition));
    return [setProperties(note, { tabIndex: -1 }), createChipList(createSearchResultChips(preposition))];
  }
  const frequency = formatCount(frequencyByPreposition.get(preposition), "occurrence");
  const heading = createElement("h3.preposition-heading", preposition, createElement("small.muted", ` ${frequency}`));
  return [setProperties(heading, { tabIndex: -1 }), ...createPrepositionDetails(preposition)];
}

function updateExplorer(settings) {
  const { preposition = defaultPreposition } = settings;
  if (preposition !== displayedPreposition) {
    displayedPreposition = prepositionSelect.value = preposition;
    explorerPanel.replaceChildren(...createExplorerContent(preposition));
  }
  for (const element of explorerPanel.querySelectorAll(".sentence-panel, .governors")) element.showSettings(settings);
}

/** Scroll to the preposition, or to the sentences of the chosen sense, and move the focus there. */
function revealExplorer({ sense }) {
  const { activeElement } = document;
  if (!sense) {
    document.getElementById("explorer").scrollIntoView();
    // Arrow keys in the drop-down list also navigate, so the list must keep the focus.
    if (activeElement !== prepositionSelect) explorerPanel.firstChild.focus({ preventScroll: true });
    return;
  }
  const sentencePanel = explorerPanel.querySelector(".sentence-panel");
  // A bar that was chosen in the explorer keeps the focus, so that the arrow keys lead on to the next.
  if (!explorerPanel.contains(activeElement)) {
    explorerPanel.scrollIntoView();
    sentencePanel.focus({ preventScroll: true });
  }
  sentencePanel.scrollIntoView({ block: "nearest" });
}

function defineExplorerSettings() {
  // The explorer itself reports an unknown preposition, beside the search box.
  defineSetting("preposition", { resolve: (text) => resolvePreposition(text) ?? text });
  defineSetting("sense", {
    noun: "uses of this preposition with the sense",
    resolve: (sense, { preposition = defaultPreposition }) =>
      findName(getDistinctValues(namedSensesByPreposition.get(preposition) ?? [], "sense"), sense),
    isPerPreposition: true,
  });
  defineSetting("subcorpus", {
    noun: "subcorpus",
    resolve: (subcorpus) => findName(getDistinctValues(comparedSubcorpora, "name"), subcorpus),
    isPerPreposition: true,
  });
  defineSetting("governors", {
    noun: "word class",
    resolve: (wordClass) => findName(WORD_CLASSES, wordClass),
    isPerPreposition: true,
  });
}

/** Create the lines that reconcile the length of the explorer's list with the number of prepositions in the header. */
function createListDescription() {
  const { prepositionCount, uncountedUnitCount, omittedPrepositionCount } = reportData;
  if (!uncountedUnitCount && !omittedPrepositionCount) return null;
  return createElement(
    "p.muted",
    `The list has ${formatCount(frequencyByPreposition.size, "entry", "entries")}: `,
    `the ${formatCount(prepositionCount, "preposition")} of the corpus`,
    uncountedUnitCount > 0 && `, and ${formatCount(uncountedUnitCount, "complex preposition")} built from them`,
    omittedPrepositionCount > 0 && [
      `, without the ${formatInteger(omittedPrepositionCount)} rarest. `,
      createCommand("frequencies", ["-n", "0"]),
      " lists those too",
    ],
    ".",
  );
}

function renderExplorer() {
  if (!frequencyByPreposition.size) {
    appendToSection("explorer", createElement("p.note", "The corpus has no prepositions."));
    return;
  }
  const { input, resultList } = createSearchBox();
  appendToSection(
    "explorer",
    createListDescription(),
    createElement("p.controls", input, prepositionSelect),
    resultList,
    explorerPanel,
    createSqlToolbar("subcorpus_senses", "senses", "fixed_phrases", "examples", "neighbours", "government", "sketches"),
  );
  defineExplorerSettings();
  settingListeners.push(updateExplorer);
}

renderExplorer();
