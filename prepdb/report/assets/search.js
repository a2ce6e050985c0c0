// The search for a preposition by its name or by another spelling, such as a contraction.

const MAX_SEARCH_RESULTS = 12;
// Each test receives a spelling and the query, as results of buildSearchKeys. The best kind of match comes first.
const WHOLE_MATCH_TESTS = [
  (spelling, query) => spelling.text === query.text,
  (spelling, query) => spelling.lowercase === query.lowercase,
  (spelling, query) => spelling.lowercase === query.standardized,
  (spelling, query) => spelling.unaccented === query.unaccented,
];
const PARTIAL_MATCH_TESTS = [
  (spelling, query) => spelling.isName && spelling.unaccented.startsWith(query.unaccented),
  (spelling, query) => spelling.unaccented.startsWith(query.unaccented),
  (spelling, query) => spelling.isName && spelling.unaccented.includes(query.unaccented),
];

const prepositionBySpelling = new Map(reportData.spellings);
const searchableSpellings = [...frequencyByPreposition.keys(), ...prepositionBySpelling.keys()]
  .map((text) => ({
    ...buildSearchKeys(text),
    preposition: prepositionBySpelling.get(text) ?? text,
    isName: frequencyByPreposition.has(text),
  }))
  .sort((a, b) => b.isName - a.isName || getSpellingFrequency(b) - getSpellingFrequency(a));

function getSpellingFrequency({ preposition }) {
  return frequencyByPreposition.get(preposition);
}

/**
 * Return the forms in which `text` is compared. `standardized` has each word's preposition, as in "in blick auf" for
 * "im Blick auf". `unaccented` is the same for "über", "ueber" and "uber".
 */
function buildSearchKeys(text) {
  const lowercase = text.normalize("NFC").toLowerCase().replaceAll("’", "'").trim().replace(/\s+/g, " ");
  const words = lowercase.match(/[^\s']+'?/g) ?? [];
  const standardized = words.map((word) => prepositionBySpelling.get(word) ?? word).join(" ");
  const unaccented = lowercase
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replaceAll("ß", "ss")
    .replace(/([aou])e/g, "$1");
  return { text, lowercase, standardized, unaccented };
}

/** Return the best matching spelling of each preposition that passes one of `tests` for `text`, the best first. */
function searchPrepositions(text, tests = [...WHOLE_MATCH_TESTS, ...PARTIAL_MATCH_TESTS]) {
  const query = buildSearchKeys(text);
  if (!query.unaccented) return [];
  const matches = tests.flatMap((test) => searchableSpellings.filter((spelling) => test(spelling, query)));
  return [...Map.groupBy(matches, (match) => match.preposition).values()].map(([bestMatch]) => bestMatch);
}

/** Return the preposition of which `text` is the name or a whole spelling, or undefined. */
function resolvePreposition(text) {
  return searchPrepositions(text, WHOLE_MATCH_TESTS)[0]?.preposition;
}

function createSearchResultChips(text) {
  return searchPrepositions(text)
    .slice(0, MAX_SEARCH_RESULTS)
    .map(({ preposition, text: spelling, isName }) => {
      const frequency = formatInteger(frequencyByPreposition.get(preposition));
      return createChip(preposition, 0.2, isName ? frequency : `${frequency}, with ${spelling}`);
    });
}

function formatNotFoundMessage(name) {
  return `This report has no preposition “${name}”.`;
}

/** Return the search box and the element that lists its results. */
function createSearchBox() {
  const input = setProperties(createElement("input"), { type: "search", placeholder: "Search", spellcheck: false });
  input.setAttribute("aria-label", "Search");
  input.setAttribute("autocapitalize", "none");
  const resultList = createChipList([]);
  resultList.setAttribute("role", "status");

  input.addEventListener("input", () => {
    const query = input.value.trim();
    const chips = createSearchResultChips(query);
    resultList.replaceChildren(...chips);
    if (query && !chips.length) resultList.append(formatNotFoundMessage(query));
  });
  input.addEventListener("keydown", (event) => {
    // With an input method, as for Japanese, Enter first confirms the composed text.
    if (event.key !== "Enter" || event.isComposing) return;
    const [bestMatch] = searchPrepositions(input.value.trim());
    if (bestMatch) navigateTo(formatPrepositionFragment(bestMatch.preposition));
  });
  return { input, resultList };
}
