"""The kinds of result table. The kind determines how a table is formatted and charted."""

from enum import Enum, auto


class TableKind(Enum):
    RATES = auto()  # `frequencies`: counts per million tokens
    SHARES = auto()  # `frequencies --of`: the shares of a column's values
    RATE_COMPARISON = auto()  # `compare`
    SHARE_COMPARISON = auto()  # `compare --of`
    GOVERNMENT = auto()  # `government`
    COLLOCATES = auto()  # `sketch` and `similar`, whose columns are formatted by their types

    @classmethod
    def for_frequencies(cls, of: str | None) -> TableKind:
        return cls.SHARES if of else cls.RATES

    @classmethod
    def for_comparison(cls, of: str | None) -> TableKind:
        return cls.SHARE_COMPARISON if of else cls.RATE_COMPARISON
