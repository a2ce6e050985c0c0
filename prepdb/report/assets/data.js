// Access to the embedded query results, and number formatting.
// All scripts are concatenated into one <script> element, in the order of SCRIPT_NAMES in page.py.

const reportData = JSON.parse(document.getElementById("data").textContent);
const frequencyByPreposition = new Map(getRows("frequencies").map((row) => [row.preposition, row.frequency]));

/** Return the rows of the query `queryName`, as objects, whose columns equal the values in `filters`. */
function getRows(queryName, filters = {}) {
  const table = reportData.tables[queryName];
  table.records ??= table.rows.map((row) =>
    Object.fromEntries(table.columns.map((column, index) => [column, row[index]])),
  );
  const conditions = Object.entries(filters);
  return table.records.filter((row) => conditions.every(([column, value]) => row[column] === value));
}

/** Return the SQL that selects the rows of `getRows(queryName, filters)`. The filter values must be strings. */
function buildSql(queryName, filters = {}) {
  const conditions = Object.entries(filters).map(([column, value]) => `${column} = '${value.replaceAll("'", "''")}'`);
  const { sql } = reportData.tables[queryName];
  return conditions.length ? `FROM (\n${sql}\n)\nWHERE ${conditions.join(" AND ")}` : sql;
}

function getDistinctValues(rows, column) {
  return [...new Set(rows.map((row) => row[column]))];
}

function sumColumn(rows, column) {
  return rows.reduce((sum, row) => sum + (row[column] ?? 0), 0);
}

function formatInteger(number) {
  return number.toLocaleString("en");
}

function formatCount(count, singular, plural = `${singular}s`) {
  return `${formatInteger(count)} ${count === 1 ? singular : plural}`;
}

function formatPercent(share) {
  return share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** Format a share with the number of uses that it was computed from, as "42% of 300". */
function formatShareOfTotal(share, total) {
  return `${formatPercent(share)} of ${formatInteger(total)}`;
}

/** Format a share and its confidence interval as "42% (38–46)", or as "42%" if it has no interval. */
function formatShareWithInterval({ share, low, high }) {
  if (low === null) return formatPercent(share);
  return `${formatPercent(share)} (${Math.round(100 * low)}–${Math.round(100 * high)})`;
}
