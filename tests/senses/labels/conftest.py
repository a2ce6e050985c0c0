import shutil

import pytest
from support.labels import generate_sense_corpus, plant_tags
from support.treebank import write_file

import prepdb
from prepdb.common.executor import limit_blas_threads


@pytest.fixture(scope="session")
def untagged_template(build_store_once):
    """A store whose corpus `c` has the subcorpora news and travel, each with 200 occurrences of nach and of vor."""

    def populate_store(db):
        for seed, (genre, time_share) in enumerate({"news": 0.7, "travel": 0.2}.items()):
            text = generate_sense_corpus(genre, 40, time_share=time_share, seed=seed)
            write_file(db.store.directory.parent / f"{genre}.conllu", text)
        db.ingest(*sorted(db.store.directory.parent.glob("*.conllu")), corpus="c", language="de")
        for genre in ("news", "travel"):
            db.subcorpus(genre, f"genre = '{genre}'")

    return build_store_once("untagged-senses", populate_store)


@pytest.fixture(scope="session")
def planted_template(build_store_once, untagged_template, tiny_model):
    """The same store with planted tags on every occurrence."""

    def populate_store(db):
        shutil.copytree(untagged_template, db.store.directory)
        with limit_blas_threads():
            plant_tags(db, db.tag(model=tiny_model).run)

    return build_store_once("planted-senses", populate_store)


@pytest.fixture
def untagged_db(untagged_template, tmp_path):
    return prepdb.open(shutil.copytree(untagged_template, tmp_path / "store"))


@pytest.fixture
def planted_db(planted_template, tmp_path):
    return prepdb.open(shutil.copytree(planted_template, tmp_path / "store"))
