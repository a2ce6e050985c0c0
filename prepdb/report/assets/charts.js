// Drawing and saving figures. prepdb/figures/ defines their charts; this script binds rows to them and adds controls.

const PNG_SCALE = 4;
const PRINT_POINTS_PER_PIXEL = 453.54 / 640; // A figure of 640 pixels is 16 cm wide.
// With `ast`, Vega interprets its expressions, since the page's policy forbids eval.
const EMBED_OPTIONS = { actions: false, ast: true, renderer: "svg", mode: "vega-lite" };
const MARK_STEP_BY_KEY = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const figuresByName = Map.groupBy(reportData.figures, (figure) => figure.name);
const senseColors = new Map(reportData.senseColors);
const senseOrder = [...senseColors.keys()];
/** The function that draws each plot element if its width has changed, and returns a promise of the drawing. */
const drawFunctionsByPlot = new WeakMap();
const plotObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (!target.isConnected) plotObserver.unobserve(target);
    // Drawing changes the plot's height, which must not happen while the observer is being notified.
    else setTimeout(drawFunctionsByPlot.get(target));
  }
});

function getSenseColor(sense) {
  return senseColors.get(sense);
}

function compareSenses(a, b) {
  return senseOrder.indexOf(a) - senseOrder.indexOf(b);
}

/** Return a promise that resolves when all visible figures have been drawn. */
function waitForFigures() {
  return Promise.all([...document.querySelectorAll(".plot")].map((plot) => drawFunctionsByPlot.get(plot)()));
}

function hasFigure(name, variant) {
  return (figuresByName.get(name) ?? []).some((figure) => variant === undefined || figure.variant === variant);
}

/** Create the figure `name`, with a drop-down list of its variants unless `variant` is given. */
function createFigure(name, { variant, variantLabel = "Variant", formatVariant = String }) {
  const variants = figuresByName.get(name).filter((figure) => variant === undefined || figure.variant === variant);
  if (variants.length === 1) return createFigureElement(variants[0], {});
  const names = variants.map((figure) => figure.variant).sort(new Intl.Collator("en", { numeric: true }).compare);
  const select = createSelect(
    variantLabel,
    names.map((variantName) => [variantName, formatVariant(variantName)]),
    (selectedName) => {
      element.showVariant(selectedName);
      element.dispatchEvent(new CustomEvent("variantchange", { bubbles: true, detail: { name, variant: selectedName } }));
    },
  );
  select.value = variants[0].variant;
  const element = createFigureElement(variants[0], { controls: select });
  element.showVariant = (variantName) => {
    const figure = variants.find((candidate) => candidate.variant === variantName) ?? variants[0];
    select.value = figure.variant;
    element.showFigure(figure);
  };
  return element;
}

/** Create an element for each part of the figure `name`, or none if the report lacks it. */
function createFigureParts(name, options = {}) {
  return (figuresByName.get(name) ?? []).map((part) => createFigureElement(part, options));
}

/** Create stacked bars of the shares in `senseRows`, with one bar for each value of `labelColumn`. */
function createSenseFigure(senseRows, { labelColumn, title, sql, onSelect }) {
  const [template] = figuresByName.get("senses");
  const labels = getDistinctValues(senseRows, labelColumn);
  // The keyboard visits the marks in the order of the rows.
  const sortedRows = senseRows.toSorted(
    (a, b) => labels.indexOf(a[labelColumn]) - labels.indexOf(b[labelColumn]) || compareSenses(a.sense, b.sense),
  );
  const rows = sortedRows.map((row, index) => ({
    index,
    label: row[labelColumn],
    series: row.sense,
    share: row.share,
    description: `${row[labelColumn]}: ${row.sense} ${formatShareWithInterval(row)}`,
  }));
  const properties = {
    title: { ...template.properties.title, text: [title] },
    datasets: { rows },
    params: structuredClone(template.properties.params),
  };
  setParameter(properties, "keySeries", () => getDistinctValues(senseRows, "sense").sort(compareSenses));
  return createFigureElement(
    { ...template, title, sql, properties },
    { onSelect: onSelect && ((row) => onSelect(sortedRows[row.index])), canHideSeries: false },
  );
}

/** Create the element of a figure. `onSelect` receives the row of a mark that the user activates. */
function createFigureElement(initialFigure, { onSelect, controls, canHideSeries = true }) {
  const element = createElement("figure");
  const [heading, caption, plot] = [createElement("h3"), createElement("p"), createElement("div.plot")];
  const scrollHint = setProperties(createElement("p.scroll-hint", "Scroll sideways for the rest."), { hidden: true });
  const sqlDetails = initialFigure.sql && createSqlDetails([initialFigure.sql]);
  const hiddenSeries = new Set();
  let figure;
  let drawnWidth;
  let embedding;
  let drawing = Promise.resolve();

  function drawIfResized() {
    if (!plot.checkVisibility()) return drawing;
    updateScrolling();
    const { autosize, width: fullWidth = 0 } = reportData.charts[figure.chartIndex];
    const width = autosize ? Math.min(plot.clientWidth, fullWidth) : "fixed";
    if (width && width !== drawnWidth) {
      drawnWidth = width;
      drawing = drawing.then(() => drawPlot(autosize ? { width } : {}));
    }
    return drawing;
  }

  /** If the plot is wider than its frame, say so and make it a tab stop, so that the arrow keys scroll it. */
  function updateScrolling() {
    scrollHint.hidden = plot.scrollWidth <= plot.clientWidth;
    if (scrollHint.hidden) plot.removeAttribute("tabindex");
    else plot.tabIndex = 0;
  }

  async function drawPlot(size) {
    // Without a minimum height, the page would scroll while the plot is empty.
    plot.style.minHeight = `${plot.offsetHeight}px`;
    embedding?.finalize();
    const spec = { ...buildSpec(figure, hiddenSeries), title: undefined, ...size };
    setParameter(spec, "figureWidth", (fullWidth) => size.width ?? fullWidth);
    embedding = await vegaEmbed(plot.appendChild(createElement("div")), spec, EMBED_OPTIONS);
    plot.replaceChildren(plot.lastChild);
    plot.style.minHeight = "";
    // A chart with `autosize` is laid out for its frame. Any other has a fixed width, which figures.css may scale.
    if (!spec.autosize) setCssVariables(plot, { "fixed-width": `${plot.querySelector("svg").getAttribute("width")}px` });
    updateScrolling();
    plot.firstChild.setAttribute("aria-label", figure.title);
    if (onSelect) enableMarkSelection(plot, onSelect);
    if (canHideSeries) enableKeyToggles(plot, hiddenSeries, toggleSeries);
  }

  function redraw() {
    drawnWidth = undefined;
    return drawIfResized();
  }

  async function toggleSeries(series) {
    if (!hiddenSeries.delete(series)) hiddenSeries.add(series);
    await redraw();
    getKeyLabels(plot)
      .find((label) => label.__data__.datum.value === series)
      ?.focus({ preventScroll: true });
  }

  function showFigure(newFigure) {
    figure = newFigure;
    Object.assign(element.dataset, { name: figure.name, variant: figure.variant ?? "" });
    heading.textContent = figure.title;
    caption.textContent = figure.caption;
    if (sqlDetails) sqlDetails.lastChild.textContent = figure.sql;
    redraw();
  }

  function createSaveButton(format) {
    const button = createElement("button", `Save ${format.toUpperCase()}`);
    button.addEventListener("click", async () => {
      const href = await renderImage(figure, hiddenSeries, format);
      setProperties(createElement("a"), { href, download: buildImageFileName(figure, format) }).click();
    });
    return button;
  }

  showFigure(initialFigure);
  drawFunctionsByPlot.set(plot, drawIfResized);
  plotObserver.observe(plot);
  const buttons = createElement("span", createSaveButton("svg"), createSaveButton("png"));
  element.append(
    createElement("figcaption", heading, caption, controls),
    scrollHint,
    plot,
    createElement("div.toolbar", sqlDetails, buttons),
  );
  return Object.assign(element, { showFigure });
}

/** Return the complete Vega-Lite specification of `figure`, without the rows of `hiddenSeries`. */
function buildSpec(figure, hiddenSeries) {
  const rows = figure.properties.datasets.rows.filter((row) => !hiddenSeries.has(row.series));
  const chart = reportData.charts[figure.chartIndex];
  // Vega modifies the rows that it receives.
  return structuredClone({ ...chart, ...figure.properties, datasets: { rows }, config: reportData.chartStyle });
}

/** Replace the value of the parameter `name`, if `spec` has it, with `computeValue(value)`. */
function setParameter(spec, name, computeValue) {
  const parameter = spec.params?.find((candidate) => candidate.name === name);
  if (parameter) parameter.value = computeValue(parameter.value);
}

function getKeyLabels(plot) {
  return [...plot.querySelectorAll(".role-legend-entry .role-scope .role-legend-label text")];
}

/** Make the SVG `element` an accessible control with `role`, which a click, Enter or Space activates. */
function convertToControl(element, role, activate) {
  element.setAttribute("role", role);
  element.removeAttribute("aria-roledescription");
  // Vega hides the parts of a legend from assistive technology.
  for (let parent = element.parentNode; parent instanceof SVGGElement; parent = parent.parentNode) {
    for (const attribute of ["aria-hidden", "aria-label", "aria-roledescription", "role"]) parent.removeAttribute(attribute);
  }
  element.addEventListener("click", activate);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    activate();
  });
}

/** Turn each entry of the key into a checkbox that shows or hides its series. */
function enableKeyToggles(plot, hiddenSeries, toggleSeries) {
  for (const label of getKeyLabels(plot)) {
    const series = label.__data__.datum.value;
    convertToControl(label, "checkbox", () => toggleSeries(series));
    label.setAttribute("aria-checked", !hiddenSeries.has(series));
    label.tabIndex = 0;
  }
}

/** Turn the bars or cells into buttons. Together they are one tab stop, and the arrow keys move between them. */
function enableMarkSelection(plot, onSelect) {
  const marks = [...plot.querySelectorAll(".mark-rect.role-mark > [aria-label]")];
  marks.sort((a, b) => a.__data__.datum.index - b.__data__.datum.index);
  marks.forEach((mark, index) => {
    convertToControl(mark, "button", () => onSelect(mark.__data__.datum));
    mark.tabIndex = index === 0 ? 0 : -1;
    mark.addEventListener("keydown", (event) => {
      const nextMark = marks[index + MARK_STEP_BY_KEY[event.key]];
      if (!nextMark || event.altKey) return;
      event.preventDefault();
      for (const otherMark of marks) otherMark.tabIndex = otherMark === nextMark ? 0 : -1;
      nextMark.focus();
    });
  });
}

function buildImageFileName({ title, variant }, format) {
  const stem = variant ? `${title.split(",")[0]} ${variant}` : title;
  return `${stem.toLowerCase().replace(/[^\p{L}\d]+/gu, "-")}.${format}`;
}

/** Return the URL of an image of `figure` with its title and caption. Its layout does not depend on the window. */
async function renderImage(figure, hiddenSeries, format) {
  const spec = buildSpec(figure, hiddenSeries);
  setParameter(spec, "keySeries", (keySeries) => keySeries.filter((series) => !hiddenSeries.has(series)));
  const { view, finalize } = await vegaEmbed(createElement("div"), spec, { ...EMBED_OPTIONS, tooltip: false });
  const image = await (format === "svg" ? view.toSVG().then(createSvgUrl) : view.toImageURL(format, PNG_SCALE));
  finalize();
  return image;
}

/** Return a data URL of `markup`, with the size that the figure has in print. */
function createSvgUrl(markup) {
  const formatLength = (pixels) => `${(PRINT_POINTS_PER_PIXEL * pixels).toFixed(2)}pt`;
  const printMarkup = markup
    .replace(/width="([\d.]+)" height="([\d.]+)"/, (_, width, height) => {
      return `width="${formatLength(width)}" height="${formatLength(height)}"`;
    })
    // XML cannot represent control characters, so they become the replacement character.
    .replace(/[\0-\x08\v\f\x0e-\x1f]/g, "\ufffd");
  return `data:image/svg+xml,${encodeURIComponent(printMarkup)}`;
}

// A figure in a closed <details> is not drawn until that opens. The event does not bubble.
document.addEventListener("toggle", waitForFigures, { capture: true });
