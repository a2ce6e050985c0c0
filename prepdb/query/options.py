"""The options of a concordance. `Database.examples` documents them and has the defaults."""

from dataclasses import dataclass

from prepdb.common.errors import PrepdbError, validate_choice

SORT_ORDERS = ("left", "right", "object", "governor")
MAX_CONTEXT_SENTENCES = 50  # on each side of a hit


@dataclass(frozen=True, kw_only=True)
class PageOptions:
    """Which hits to return, in which order, and with how many sentences of context.

    Creating it raises PrepdbError if an option is out of range or conflicts with another.
    """

    sample: int | None = None
    seed: int = 0
    sort: str | None = None
    uncertain: bool = False
    context: int | None = None
    limit: int | None = None
    skip: int = 0

    def __post_init__(self) -> None:
        for name, value in (("limit", self.limit), ("skip", self.skip), ("sample", self.sample)):
            if value is not None and value < 0:
                raise PrepdbError(f"The number of examples cannot be negative, but {name} is {value}.")
        if not 0 <= (self.context or 0) <= MAX_CONTEXT_SENTENCES:
            raise PrepdbError(f"--context must be 0 to {MAX_CONTEXT_SENTENCES} sentences, not {self.context}.")
        if self.sort is not None:
            validate_choice("sort order", self.sort, SORT_ORDERS)
        if self.uncertain and (self.sample is not None or self.sort):
            raise PrepdbError(
                "--uncertain cannot be combined with --sample or --sort, because it returns the least certain "
                "occurrences first. Set their number with -n."
            )

    @property
    def end(self) -> int | None:
        """The number of hits up to the end of the page, including the skipped ones, or None if it has no end."""
        page_size = self.limit if self.sample is None else self.sample
        return None if page_size is None else self.skip + page_size
