"""Map the UPOS, STTS and Penn part-of-speech tags to one set of word classes."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache

import numpy as np

from prepdb.ingest.conll.arrays import BoolArray, IntArray
from prepdb.ingest.conll.column import Column
from prepdb.ingest.conll.words import Words
from prepdb.ingest.grammar.indexing import decode_values, find_true_indices

AUXILIARY_TAGS = "AUX VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP"
PROPER_NOUN_TAGS = "PROPN NE NNP NNPS"
STTS_DETERMINER_TAGS = "ART PDAT PIAT PIDAT PPOSAT PRELAT PWAT"
STTS_PREPOSITION_TAGS = "APPR APPRART APPO"


class WordClass(IntEnum):
    UNKNOWN = 0
    NOUN = 1
    VERB = 2
    ADJECTIVE = 3
    ADVERB = 4
    ADPOSITION = 5
    PRONOUN = 6
    DETERMINER = 7
    NUMERAL = 8
    CONJUNCTION = 9
    PARTICLE = 10
    PUNCTUATION = 11
    OTHER = 12


def _build_class_table(**tags_by_class: str) -> dict[str, WordClass]:
    """Return the word class of each tag. The first entry is the empty tag, which represents all unknown tags."""
    table = {tag: WordClass[name.upper()] for name, tags in tags_by_class.items() for tag in tags.split()}
    return {"": WordClass.UNKNOWN} | table


_UPOS_CLASSES = _build_class_table(
    noun="NOUN PROPN",
    verb="VERB AUX",
    adjective="ADJ",
    adverb="ADV",
    adposition="ADP",
    pronoun="PRON",
    determiner="DET",
    numeral="NUM",
    conjunction="CCONJ SCONJ CONJ",
    particle="PART PRT",
    punctuation="PUNCT SPACE .",
    other="INTJ SYM X",
)
# Each list has the STTS tags, followed by the Penn tags that STTS does not share.
_XPOS_CLASSES = _build_class_table(
    noun="NN NE NNE  NNS NNP NNPS",
    verb="VVFIN VVIMP VVINF VVIZU VVPP VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP  VB VBD VBG VBN VBP VBZ MD",
    adjective="ADJA ADJD  JJ JJR JJS",
    adverb="ADV PAV PROAV PROP PWAV  RB RBR RBS WRB",
    adposition=f"{STTS_PREPOSITION_TAGS} APZR  IN TO",
    pronoun="PDS PIS PPER PPOSS PRELS PRF PWS  PRP WP EX",
    determiner=f"{STTS_DETERMINER_TAGS}  DT PDT WDT PRP$ WP$",
    numeral="CARD  CD",
    conjunction="KON KOUS KOUI KOKOM  CC",
    particle="PTKA PTKANT PTKNEG PTKVZ PTKZU  RP POS",
    punctuation="$, $. $( $[ $LRB $*LRB* $PAR _SP  , . : `` '' -LRB- -RRB- HYPH",
    other="FM ITJ TRUNC XY  FW UH SYM LS",
)
_UPOS_CODES = {tag: code for code, tag in enumerate(_UPOS_CLASSES)}
_XPOS_CODES = {tag: code for code, tag in enumerate(_XPOS_CLASSES)}

# These XPOS tags override a preferred UPOS tag that is too coarse: ADP includes comparative "als", ADV includes ADJD.
_OVERRIDING_XPOS = {"ADP": ("KOKOM", "KON", "KOUS", "CC"), "ADV": ("ADJD", "PTKNEG", "PTKVZ")}


def _resolve_word_class(upos: str, xpos: str, prefer_upos: bool) -> WordClass:
    if prefer_upos and xpos not in _OVERRIDING_XPOS.get(upos, ()):
        return _UPOS_CLASSES[upos] or _XPOS_CLASSES[xpos]
    return _XPOS_CLASSES[xpos] or _UPOS_CLASSES[upos]


# The axes are `prefer_upos` and the tag code.
_WORD_CLASSES = np.array(
    [
        [_resolve_word_class(upos, xpos, prefer_upos) for upos in _UPOS_CLASSES for xpos in _XPOS_CLASSES]
        for prefer_upos in (False, True)
    ],
    np.uint8,
)


def _get_upos_code(tag: str) -> int:
    """Return the tag code of the UPOS `tag` without an XPOS tag, or 0 if it is unknown."""
    return _UPOS_CODES.get(tag.upper(), 0) * len(_XPOS_CODES)


def _get_xpos_code(tag: str) -> int:
    """Return the code of `tag`, or 0 if it is unknown. A compound tag such as APPR|ART counts as APPR."""
    return _XPOS_CODES.get(re.split("(?<=.)[|_+]", tag.upper())[0], 0)


def compute_tag_codes(words: Words) -> IntArray:
    """Return a code for each word's pair of a UPOS tag and an STTS or Penn tag. The two columns may be swapped."""

    def encode_tags(upos: Column, xpos: Column) -> IntArray:
        return _map_tags(upos, _get_upos_code) + _map_tags(xpos, _get_xpos_code)

    tag_codes = encode_tags(words.upos, words.xpos)
    unknown_rows = find_true_indices(tag_codes == 0)
    if len(unknown_rows):
        tag_codes[unknown_rows] = encode_tags(words.xpos.take(unknown_rows), words.upos.take(unknown_rows))
    return tag_codes


def _map_tags(tags: Column, get_code: Callable[[str], int]) -> IntArray:
    return decode_values(np.array(list(map(get_code, tags.values.to_pylist())), np.uint16), tags.codes)


def get_word_classes(tag_codes: IntArray, prefer_upos: BoolArray | bool) -> IntArray:
    """Return the WordClass of each word. `prefer_upos` selects the tag that decides where the two disagree."""
    return decode_values(_WORD_CLASSES.ravel(), tag_codes + np.uint16(_WORD_CLASSES.shape[1]) * prefer_upos)


@cache
def build_tag_mask(tags: str) -> BoolArray:
    """Return a mask, indexed by tag code, that is true for the space-separated `tags`."""
    return np.logical_or.outer(*(np.isin(list(codes), tags.split()) for codes in (_UPOS_CODES, _XPOS_CODES))).ravel()
