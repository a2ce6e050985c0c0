// The corpus size in the page header, and the section "Corpus" with its files and rejected sentences.

function getCorpusTotal(column) {
  return sumColumn(getRows("corpora"), column);
}

/** Create a table of the unmodified result of the query `queryName`. */
function createQueryTable(queryName) {
  const { columns, rows } = reportData.tables[queryName];
  return createTable(columns, rows);
}

function renderCorpusSize() {
  const sampleWarning =
    " The sentences of prepdb's sample are model-written, so these results say nothing about real German.";
  appendToSection(
    "corpus-size",
    `${formatCount(reportData.occurrenceCount, "counted occurrence")} `,
    `of ${formatCount(reportData.prepositionCount, "preposition")}, `,
    `in ${formatCount(getCorpusTotal("sentences"), "sentence")} `,
    `with ${formatCount(getCorpusTotal("tokens"), "token")}.`,
    reportData.isBundledSample && createElement("b", sampleWarning),
  );
}

/** Return what a row of the query subcorpora contains: its condition, size and files. */
function describeSubcorpus(row) {
  const otherFileCount = row.file_count - row.largest_files.length;
  return [
    row.condition && [`The sentences of ${row.corpus} where `, createElement("code", row.condition), ": "],
    `${formatCount(row.sentences, "sentence")} with ${formatCount(row.tokens, "token")}, `,
    `from ${row.largest_files.join(", ")}`,
    otherFileCount > 0 && ` and ${formatCount(otherFileCount, "other file")}`,
    ".",
  ];
}

function createSubcorpusList() {
  const subcorpusRows = getRows("subcorpora").filter((row) => row.condition !== null);
  if (!subcorpusRows.length) return [];
  return [
    createElement("h3.subheading", "Subcorpora"),
    createGlossary(subcorpusRows.map((row) => ({ term: row.name, definition: describeSubcorpus(row) }))),
  ];
}

function createRejectsSummary() {
  if (getRows("rejects").length) return createQueryTable("rejects");
  return getCorpusTotal("rejected") === 0 && createElement("p.muted", "No sentence was rejected.");
}

function renderCorpus() {
  const fileCount = getCorpusTotal("files");
  const listedFileCount = getRows("files").length;
  appendToSection(
    "corpus",
    createQueryTable("corpora"),
    fileCount > listedFileCount &&
      createElement("p.muted", `The ${listedFileCount} largest of ${formatInteger(fileCount)} files:`),
    createQueryTable("files"),
    createRejectsSummary(),
    createSubcorpusList(),
    createSqlToolbar("corpora", "files", "rejects", "subcorpora"),
  );
}

renderCorpusSize();
renderCorpus();
