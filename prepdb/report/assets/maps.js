// The section "Maps": the heat map of memberships, and the self-organising maps.

function renderMaps() {
  const heatMapParts = createFigureParts("memberships", {
    onSelect: ({ preposition }) => navigateTo(formatPrepositionFragment(preposition)),
  });
  const formatVariant = (grid) => `${grid.replace("x", " × ")} units`;
  appendToSection(
    "maps",
    createWideGrid([heatMapParts, hasFigure("map") && createFigure("map", { variantLabel: "Grid", formatVariant })]),
    !hasFigure("map") &&
      createMissingResultsNote("polysemy", "There is no map yet.", createCommand("study", ["polysemy"])),
  );
}

renderMaps();
