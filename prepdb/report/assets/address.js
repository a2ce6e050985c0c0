// The page's state, which the URL fragment holds, as in "#maps&preposition=über&sense=Topic&map=5x5".
// An optional anchor comes first and names the part to scroll to. Settings follow. navigation.js applies both.

/** The elements that an anchor can name, by anchors such as "maps" or "sense=Time". */
const elementsByAnchor = new Map([...document.querySelectorAll("section")].map((section) => [section.id, section]));
/** The definition of each setting, by its key. */
const settingDefinitions = new Map();
/** The functions that update the page from the settings. Each must do nothing if its own settings are unchanged. */
const settingListeners = [];

/**
 * Declare the setting `key`. `resolve(value, settings)` returns the standard spelling of a value, or undefined if the
 * report lacks it; `settings` has the settings declared earlier. `noun` names the setting in the notice about that.
 * A setting with `isPerPreposition` is dropped when a link names a preposition.
 */
function defineSetting(key, { noun, resolve, isPerPreposition = false }) {
  settingDefinitions.set(key, { noun, resolve, isPerPreposition });
}

/** Return the member of `names` that equals `text`, if necessary without regard to letter case. */
function findName(names, text) {
  return names.find((name) => name === text) ?? names.find((name) => name.toLowerCase() === text.toLowerCase());
}

/** Return the anchor of `fragment`, or null, and its settings as [key, value] pairs. */
function parseFragment(fragment) {
  const entries = [...new URLSearchParams(fragment.slice(1))];
  const [key, value] = entries[0] ?? [];
  const hasAnchor = key === "sense" || key === "class" || (value === "" && !settingDefinitions.has(key));
  if (!hasAnchor) return { anchor: null, entries };
  return { anchor: value ? `${key}=${value}` : key, entries: entries.slice(1) };
}

/** Return the fragment for `anchor` and the object `settings`, whose empty values are omitted. */
function formatFragment(anchor, settings = {}) {
  // The preposition comes first, since a leading sense would be read as the anchor.
  const entries = Object.entries({ preposition: null, ...settings });
  const parameters = new URLSearchParams(entries.filter(([, value]) => value));
  const encodedAnchor = anchor && encodeURIComponent(anchor).replace("%3D", "=");
  return `#${[encodedAnchor, String(parameters)].filter(Boolean).join("&")}`;
}

/** Make `element` focusable and register it as the target of `anchor`. Return `element`. */
function registerAnchor(element, anchor) {
  element.tabIndex = -1;
  elementsByAnchor.set(anchor, element);
  return element;
}
