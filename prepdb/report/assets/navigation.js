// Navigation: applying the URL fragment, following links, and restoring the view on Back, Forward and reloading.

const FOCUSABLE_SELECTOR = "a[href], input, select, summary, button, [tabindex]";

const addressNotice = document.getElementById("address-notice");
let currentSettings = {};
let latestNavigationId = 0;
let isNavigating = false;

/** Return the valid anchor and settings of `fragment`, and a description of each part that the report lacks. */
function resolveFragment(fragment) {
  const { anchor: requestedAnchor, entries } = parseFragment(fragment);
  const anchor = requestedAnchor && findName([...elementsByAnchor.keys()], requestedAnchor);
  const unknownParts = entries.filter(([key]) => !settingDefinitions.has(key)).map(([key]) => `setting “${key}”`);
  if (requestedAnchor && !anchor) {
    const [, kind = "section", name] = requestedAnchor.match(/^(?:(sense|class)=)?(.*)$/s);
    unknownParts.push(`${kind} “${name}”`);
  }
  const valuesByKey = new Map(entries);
  const settings = {};
  for (const [key, { noun, resolve }] of settingDefinitions) {
    const value = valuesByKey.get(key);
    if (!value) continue;
    settings[key] = resolve(value, settings);
    if (!settings[key]) unknownParts.push(`${noun} “${value}”`);
  }
  return { anchor, settings, unknownParts };
}

/** Store the scroll position, the expanded lists and the focus in the current history entry. */
function saveView() {
  if (isNavigating) return;
  history.replaceState(
    {
      scrollY,
      expandedStates: [...document.querySelectorAll("details")].map((details) => details.open),
      focusIndex: [...document.querySelectorAll(FOCUSABLE_SELECTOR)].indexOf(document.activeElement),
    },
    "",
  );
}

function restoreView(view) {
  document.querySelectorAll(FOCUSABLE_SELECTOR)[view.focusIndex]?.focus({ preventScroll: true });
  scrollTo(0, view.scrollY);
}

function expandAncestors(element) {
  for (let details = element.closest("details"); details; details = details.parentElement.closest("details")) {
    details.open = true;
  }
}

function revealElement(element) {
  element.scrollIntoView();
  element.focus({ preventScroll: true });
}

/** Show what the URL fragment names. Scroll to it if `shouldScroll`, or to the saved view if the entry has one. */
async function applyFragment({ shouldScroll = true } = {}) {
  const navigationId = ++latestNavigationId;
  const savedView = history.state;
  const { anchor, settings, unknownParts } = resolveFragment(location.hash);
  isNavigating = true;
  currentSettings = settings;
  addressNotice.textContent = unknownParts.length ? `This report has no ${unknownParts.join(" and no ")}.` : "";
  // An address with an error stays as it was typed, so that it can be corrected.
  if (location.hash && !unknownParts.length) history.replaceState(savedView, "", formatFragment(anchor, settings));
  for (const listener of settingListeners) listener(settings);

  const anchorElement = elementsByAnchor.get(anchor);
  if (savedView) {
    document.querySelectorAll("details").forEach((details, index) => (details.open = savedView.expandedStates[index]));
  } else if (anchorElement) {
    expandAncestors(anchorElement);
  }
  // Figures change the page's height while they are drawn.
  await waitForFigures();
  if (navigationId !== latestNavigationId) return;
  if (savedView) restoreView(savedView);
  else if (shouldScroll && anchorElement) revealElement(anchorElement);
  else if (shouldScroll && settings.preposition) revealExplorer(settings);
  isNavigating = false;
  saveView();
}

/** Go to `fragment` in a new history entry. The current settings are kept unless it overrides them. */
function navigateTo(fragment) {
  const { anchor, entries } = parseFragment(fragment);
  const newSettings = Object.fromEntries(entries);
  const keptEntries = Object.entries(currentSettings).filter(
    ([key]) => !(newSettings.preposition && settingDefinitions.get(key).isPerPreposition),
  );
  const hash = formatFragment(anchor, { ...Object.fromEntries(keptEntries), ...newSettings });
  saveView();
  if (hash === location.hash) history.replaceState(null, "");
  else history.pushState(null, "", hash);
  applyFragment();
}

/** Record `changes` to the settings by a control in the section `sectionId`, without scrolling or a history entry. */
function changeSettings(sectionId, changes) {
  const isInExplorer = sectionId === "explorer";
  // Without an anchor, a link scrolls to its preposition.
  const settings = { ...currentSettings, ...(isInExplorer && { preposition: displayedPreposition }), ...changes };
  history.replaceState(null, "", formatFragment(isInExplorer ? null : sectionId, settings));
  applyFragment({ shouldScroll: false });
}

function followInternalLink(event) {
  const link = event.target.closest?.('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  navigateTo(link.getAttribute("href"));
}

/** Make the drop-down list of `figure` a setting whose key is the figure's name. */
function bindFigureVariants(figure) {
  const { name, variant: defaultVariant } = figure.dataset;
  const variants = figuresByName.get(name).map(({ variant }) => variant);
  defineSetting(name, { noun: name, resolve: (variant) => findName(variants, variant) });
  figure.addEventListener("variantchange", ({ detail }) =>
    changeSettings(figure.closest("section").id, { [name]: detail.variant }),
  );
  settingListeners.push(({ [name]: variant = defaultVariant }) => {
    if (variant !== figure.dataset.variant) figure.showVariant(variant);
  });
}

function startNavigation() {
  [...document.querySelectorAll("figure")].filter((figure) => figure.showVariant).forEach(bindFigureVariants);
  // The browser would restore the position before the explorer and the figures have their height.
  history.scrollRestoration = "manual";
  document.addEventListener("click", followInternalLink);
  document.addEventListener("scrollend", saveView);
  window.addEventListener("beforeunload", saveView);
  window.addEventListener("popstate", () => applyFragment());
  applyFragment();
}

startNavigation();
