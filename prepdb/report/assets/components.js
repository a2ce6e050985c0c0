// DOM helpers and the components that several sections use.
// Text enters the page only as text nodes, so corpus text is never parsed as HTML.

/** Flatten nested arrays and drop falsy values other than 0, so that callers can pass `condition && child`. */
function flattenChildren(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

/** Create an HTML element. `selector` is a tag name with optional classes, such as "div.card". */
function createElement(selector, ...children) {
  const [tagName, ...classNames] = selector.split(".");
  const element = document.createElement(tagName);
  element.classList.add(...classNames);
  element.append(...flattenChildren(children));
  return element;
}

/** Assign the DOM `properties` to `element`, and return `element`. */
function setProperties(element, properties) {
  return Object.assign(element, properties);
}

/** Set the CSS custom properties `variables`, whose names omit the leading "--", and return `element`. */
function setCssVariables(element, variables) {
  for (const [name, value] of Object.entries(variables)) {
    element.style.setProperty(`--${name}`, value);
  }
  return element;
}

function appendToSection(sectionId, ...children) {
  document.getElementById(sectionId).append(...flattenChildren(children));
}

function quoteShellArgument(argument) {
  return /^[\p{L}\p{M}\d_./,:=@+-]+$/u.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`;
}

/** Create a command line that runs `command` on the report's store, with `--corpus` for each of `corpora`. */
function createCommand(command, commandArguments = [], corpora = reportData.corpusArguments) {
  const words = [reportData.storeArgument, ...commandArguments, ...corpora.flatMap((name) => ["--corpus", name])];
  const spans = words.map((word) => createElement("span", quoteShellArgument(word)));
  return createElement("code.command", `prepdb ${command} `, joinChildren(spans, " "));
}

/** Create a note that `study` has no current results. `command` is the element of the command that produces them. */
function createMissingResultsNote(study, message, command) {
  const isStale = getRows("studies", { study, stale: true }).length > 0;
  const reason = isStale ? "The corpus has changed since this was run." : message;
  return createElement("p.note", `${reason} Run `, command, ", and then ", createCommand("report"), ".");
}

/** Create a note with `message` on how to add a gold standard, and then score on it with the element `command`. */
function createMissingGoldNote(message, command) {
  return createElement(
    "p.note",
    `${message} To add a gold standard, list a preposition and a class in each row of classes.csv, and run `,
    createCommand("gold add", ["my-classes", "classes.csv"], []),
    ". Then run ",
    command,
    ", and ",
    createCommand("report"),
    ".",
  );
}

/** Create a list of definitions from objects with a `term` and a `definition`. */
function createGlossary(entries) {
  return createElement(
    "dl",
    entries.map(({ term, definition }) => [createElement("dt", term), createElement("dd", definition)]),
  );
}

/** Return `items` with `separator` between them, as children for createElement. */
function joinChildren(items, separator = ", ") {
  return items.map((item, index) => [index > 0 && separator, item]);
}

function createSqlDetails(statements) {
  return createElement(
    "details",
    createElement("summary", "SQL"),
    statements.map((sql) => createElement("pre", sql)),
  );
}

function createSqlToolbar(...queryNames) {
  return createElement("div.toolbar", createSqlDetails(queryNames.map((queryName) => buildSql(queryName))));
}

/**
 * Create a table from arrays of cells. A column that contains a number is right-aligned.
 * Each cell carries its header, which the style sheet shows beside it in a narrow window.
 */
function createTable(headers, rows) {
  const isNumeric = headers.map((_, index) => rows.some((row) => typeof row[index] === "number"));
  const createCell = (tagName, value, index) => {
    const cell = createElement(
      isNumeric[index] ? `${tagName}.number` : tagName,
      typeof value === "number" ? formatInteger(value) : value,
    );
    cell.dataset.header = headers[index];
    return cell;
  };
  const createRow = (tagName, values) =>
    createElement(
      "tr",
      values.map((value, index) => createCell(tagName, value, index)),
    );
  const table = createElement(
    "table",
    createRow("th", headers),
    rows.map((row) => createRow("td", row)),
  );
  return createElement("div.scroll-container", table);
}

function createChipList(chips) {
  return createElement("div.chips", chips);
}

function createCardGrid(cards) {
  return createElement("div.card-grid", cards);
}

function createWideGrid(children = []) {
  return createElement("div.wide-grid", children);
}

/**
 * Show the first `visibleCount` items, and collapse the remainder under a summary such as "12 more senses".
 * A remainder of one item is not collapsed. `createContainer` receives each of the two lists.
 */
function createCollapsibleList(items, { visibleCount, createContainer, pluralNoun }) {
  if (items.length <= visibleCount + 1) return createContainer(items);
  const collapsedItems = items.slice(visibleCount);
  const summary = createElement("summary", `${formatInteger(collapsedItems.length)} more ${pluralNoun}`);
  return [
    createContainer(items.slice(0, visibleCount)),
    createElement("details.collapsible", summary, createContainer(collapsedItems)),
  ];
}

/** Create a drop-down list from [value, text] pairs. `onChange` receives the selected value. */
function createSelect(ariaLabel, options, onChange) {
  const select = createElement(
    "select",
    options.map(([value, text]) => new Option(text, value)),
  );
  select.setAttribute("aria-label", ariaLabel);
  select.addEventListener("change", () => onChange(select.value));
  return select;
}

/** Create `select` with a visible `text` before it. */
function createLabelledControl(text, select) {
  return createElement("span.labelled-control", createElement("span.muted", text), select);
}

function createLink(fragment, text) {
  return setProperties(createElement("a", text), { href: fragment });
}

function formatPrepositionFragment(preposition, settings = {}) {
  return formatFragment(null, { preposition, ...settings });
}

/** Return a link to the explorer, or plain text if the explorer does not list `preposition`. */
function createPrepositionLink(preposition) {
  const isListed = frequencyByPreposition.has(preposition);
  return isListed ? createLink(formatPrepositionFragment(preposition), preposition) : preposition;
}

/** Create a chip that is shaded by `weight` (0 to 1). It links to `preposition`, with `settings`, if that is listed. */
function createChip(preposition, weight, annotation, settings = {}) {
  const isListed = frequencyByPreposition.has(preposition);
  const chip = createElement(
    isListed ? "a.chip" : "span.chip",
    preposition,
    annotation && createElement("small", ` ${annotation}`),
  );
  if (isListed) chip.href = formatPrepositionFragment(preposition, settings);
  return setCssVariables(chip, { weight });
}
