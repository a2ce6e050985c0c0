// The section "Classes": the classes that classify induced, with the unstable ones collapsed.

const MAX_WORDS_PER_CLASS = 6;
const MAX_RANKED_MEMBERS = 6; // Further members do not raise the rank of a class. cli/summary.py ranks alike.

function createWordList(label, words) {
  return words && createElement("p", createElement("b", `${label} `), words.slice(0, MAX_WORDS_PER_CLASS).join(", "));
}

/** Format a class's share in `preposition`, with the number of its uses that were classified. */
function formatClassShare({ preposition, share }) {
  const [{ classified }] = getRows("polysemy", { preposition });
  return formatShareOfTotal(share, classified);
}

function createClassCard(row) {
  const title = row.name ? `Class ${row.class}: ${row.name}` : `Class ${row.class}`;
  const card = createElement(
    "div.card",
    createElement("h3.card-title", title, createElement("small.muted", `stability ${row.stability.toFixed(2)}`)),
    createChipList(row.members.map((member) => createChip(member.preposition, member.share, formatClassShare(member)))),
    createWordList("Nouns", row.nouns),
    createWordList("Verbs", row.verbs),
  );
  return registerAnchor(card, `class=${row.class}`);
}

/** Return a score that is highest for stable classes with several members, which are the most informative. */
function computeClassRelevance(row) {
  return row.stability * Math.sqrt(Math.min(row.members.length, MAX_RANKED_MEMBERS));
}

function createUnstableClassList(cards) {
  const summary = `${formatCount(cards.length, "unstable class", "unstable classes")}, not to be relied on`;
  return createElement("details.collapsible.unstable", createElement("summary", summary), createCardGrid(cards));
}

function renderClasses() {
  const classes = getRows("classes").toSorted((a, b) => computeClassRelevance(b) - computeClassRelevance(a));
  if (!classes.length) {
    appendToSection(
      "classes",
      createMissingResultsNote("classify", "This corpus has no classes yet.", createCommand("classify")),
    );
    return;
  }
  const { minStability } = reportData;
  const stableCards = classes.filter((row) => row.stability >= minStability).map(createClassCard);
  const unstableCards = classes.filter((row) => row.stability < minStability).map(createClassCard);
  const explanationLink = createLink("#trust", "What this means");
  appendToSection(
    "classes",
    createElement("p.verdict", reportData.classVerdict, " ", explanationLink),
    createElement(
      "p",
      `${formatCount(classes.length, "overlapping class", "overlapping classes")}, `,
      "found without labels or word lists. ",
      "“40% of 300” means that the class has 40% of that preposition's 300 classified uses, ",
      "which exclude fixed phrases. ",
      "Stability runs from 0 to 1: at 1, independent fits find the same class, ",
      `and below ${minStability} they divide its uses in other ways.`,
    ),
    createCollapsibleList(stableCards, {
      visibleCount: 6,
      createContainer: createCardGrid,
      pluralNoun: "stable classes",
    }),
    unstableCards.length > 0 && createUnstableClassList(unstableCards),
    createSqlToolbar("classes"),
  );
}

renderClasses();
