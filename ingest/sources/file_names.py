"""Recognise the kind of a source by its file name."""

import re

_CONLL_SUFFIX = r"conll[\w-]*|cupt"
_COMPRESSION_SUFFIX = r"(\.(gz|bz2|xz|zst))?$"
CORPUS_NAME = re.compile(rf"\.({_CONLL_SUFFIX}){_COMPRESSION_SUFFIX}", re.IGNORECASE)
TEXT_NAME = re.compile(rf"([^.]*|.*\.(txt|text|md)){_COMPRESSION_SUFFIX}", re.IGNORECASE)
DOCUMENTATION_NAME = re.compile(r"readme|licen[cs]e|copying|contributing|changelog", re.IGNORECASE)


def strip_suffixes(name: str, *extra_suffixes: str) -> str:
    """Remove a compression suffix and a corpus suffix or one of `extra_suffixes`: `a.conllu.gz` becomes `a`."""
    suffixes = "|".join([_CONLL_SUFFIX, "ve?rt", "[ct]sv", "parquet", *extra_suffixes])
    return re.sub(rf"(\.({suffixes}))?{_COMPRESSION_SUFFIX}", "", name)
