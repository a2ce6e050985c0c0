"""Generates the corpora on which the benchmarks run.

PREPDB_BENCHMARK_CORPUS names a directory of CoNLL-U files, plain or compressed. The generated corpora are derived from
it and cached in PREPDB_BENCHMARK_DIRECTORY. Empty that directory after changing the source corpus.
"""

import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

from harness import SHARED_DIRECTORY, WORK_DIRECTORY, measure_process, reset_work_directory
from xopen import xopen

SOURCE_CORPUS = Path(os.environ.get("PREPDB_BENCHMARK_CORPUS", SHARED_DIRECTORY / "corpora" / "de-open"))
SENTENCES_PER_DOCUMENT = 100
SMALL_FILE_COUNT = 10_000
# The first copies have a directory of their own, which benchmarks of ten copies and of more share.
BASE_COPY_COUNT = 10
SENTENCE_SEPARATOR = b"\n\n"


def prepare_corpus(name):
    """Return the directory of the generated corpus `name`, generating it on first use."""
    if not (WORK_DIRECTORY / name).exists():
        # Generating it in this process would raise the peak memory that the measured child processes inherit.
        measure_process(sys.executable, __file__, name)
    return WORK_DIRECTORY / name


def prepare_copies(copy_count):
    """Return directories that together contain `copy_count` copies of the corpus. Ingest needs --allow-repeats."""
    directories = [prepare_corpus(f"copies-1-{min(copy_count, BASE_COPY_COUNT)}")]
    if copy_count > BASE_COPY_COUNT:
        directories.append(prepare_corpus(f"copies-{BASE_COPY_COUNT + 1}-{copy_count}"))
    return directories


def list_source_files():
    if not SOURCE_CORPUS.is_dir():
        sys.exit(f"There is no directory {SOURCE_CORPUS}. Set PREPDB_BENCHMARK_CORPUS to a directory of CoNLL-U files.")
    return sorted(path for path in SOURCE_CORPUS.iterdir() if ".conllu" in path.name)


def get_stem(path):
    return path.name.partition(".")[0]


def read_source_file(path):
    """Return the uncompressed bytes of `path`, ending in exactly one sentence separator."""
    with xopen(path, "rb") as file:
        return file.read().rstrip(b"\n") + SENTENCE_SEPARATOR


def read_source_corpus():
    return b"".join(map(read_source_file, list_source_files()))


def write_file_copies(directory, copy_numbers, path):
    """Write copies of `path`, divided into documents that have a year.

    Each copy gives proper nouns and nouns in -ung new lemmas, so that the vocabulary grows with the corpus.
    """
    sentences = read_source_file(path).split(SENTENCE_SEPARATOR)
    for document_number, index in enumerate(range(0, len(sentences) - 1, SENTENCES_PER_DOCUMENT)):
        header = b"# newdoc id = d%d\n# year = %d\n" % (document_number, 1990 + document_number % 30)
        sentences[index] = header + sentences[index]
    # A null byte is the placeholder for the copy's suffix.
    template = SENTENCE_SEPARATOR.join(sentences)
    template = template.replace(b"\tPROPN\t", b"\0\tPROPN\t").replace(b"ung\tNOUN\t", b"ung\0\tNOUN\t")
    for copy_number in copy_numbers:
        copy_path = directory / f"{copy_number:02}-{get_stem(path)}.conllu.zst"
        # Ingest would remove digits from the end of a lemma, as a homograph number.
        suffix = (b"%02d" % copy_number).translate(bytes.maketrans(b"0123456789", b"qrstuvwxyz"))
        with xopen(copy_path, "wb", compresslevel=1, threads=0) as file:
            file.write(template.replace(b"\0", suffix))


def write_copies(directory, copy_numbers):
    with ProcessPoolExecutor(2) as executor:
        list(executor.map(partial(write_file_copies, directory, copy_numbers), list_source_files()))


def write_plain_files(directory):
    for path in list_source_files():
        (directory / f"{get_stem(path)}.conllu").write_bytes(read_source_file(path))


def write_single_file(directory):
    (directory / "all.conllu").write_bytes(read_source_corpus())


def write_small_files(directory):
    text = read_source_corpus()
    separator_length = len(SENTENCE_SEPARATOR)
    end_offsets = [
        text.index(SENTENCE_SEPARATOR, len(text) * file_number // SMALL_FILE_COUNT - separator_length)
        + separator_length
        for file_number in range(1, SMALL_FILE_COUNT + 1)
    ]
    for index, (start, end) in enumerate(pairwise([0, *end_offsets])):
        (directory / f"{index:05}.conllu").write_bytes(text[start:end])


def write_conll_2009_files(directory):
    """Write the corpus in the layout of SdeWaC: token IDs such as 12_3, and only the predicted columns filled."""
    for path in list_source_files():
        sentences = read_source_file(path).split(SENTENCE_SEPARATOR)[:-1]
        with (directory / f"{get_stem(path)}.conll").open("wb") as file:
            for sentence_number, sentence in enumerate(sentences, 1):
                for line in sentence.split(b"\n"):
                    if re.match(rb"\d+\t", line):
                        token_id, form, lemma, _, xpos, feats, head, deprel, *_ = line.split(b"\t")
                        fields = (sentence_number, token_id, form, lemma, xpos, feats, head, deprel.upper())
                        file.write(b"%d_%s\t%s\t_\t%s\t_\t%s\t_\t%s\t-1\t%s\t_\t%s\t_\t_\n" % fields)
                file.write(b"\n")


CORPUS_WRITERS = {
    "plain": write_plain_files,
    "one-file": write_single_file,
    "small-files": write_small_files,
    "conll-2009": write_conll_2009_files,
}


def generate_corpus(name):
    """Generate the corpus `name`, which is a key of CORPUS_WRITERS or has the form copies-FIRST-LAST."""
    temporary_directory = reset_work_directory(f"{name}.unfinished")
    temporary_directory.mkdir(parents=True)
    if match := re.fullmatch(r"copies-(\d+)-(\d+)", name):
        write_copies(temporary_directory, range(int(match[1]), int(match[2]) + 1))
    else:
        CORPUS_WRITERS[name](temporary_directory)
    temporary_directory.rename(WORK_DIRECTORY / name)


if __name__ == "__main__":
    generate_corpus(sys.argv[1])
