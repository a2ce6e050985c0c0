"""The column sentences.text."""

import pytest
from support.treebank import write_file

CONTRACTION = """\
1\tEr\ter\tPRON\t_\t_\t2\tnsubj\t_\t_
2\tgeht\tgehen\tVERB\t_\t_\t0\troot\t_\t_
3-4\tzum\t_\t_\t_\t_\t_\t_\t_\t_
3\tzu\tzu\tADP\t_\t_\t5\tcase\t_\t_
4\tdem\tder\tDET\t_\t_\t5\tdet\t_\t_
5\tCafé\tCafé\tNOUN\t_\t_\t2\tobl\t_\tSpaceAfter=No
6\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_

1\tJa\tja\tINTJ\t_\t_\t0\troot\t_\t_

"""


def test_text_is_reconstructed_and_can_be_searched(db, tmp_path):
    db.ingest(write_file(tmp_path / "a.conllu", CONTRACTION), language="de")
    assert db.sql("SELECT text FROM sentences")["text"].to_list() == ["Er geht zum Café.", "Ja"]
    assert db.examples("zu", where="text LIKE '%zum Café.'")["text"].to_list() == ["Er geht zum Café."]
    db.recount()
    assert db.subcorpus("answers", "text = 'Ja'") == 1


@pytest.mark.slow
def test_text_equals_the_comment_of_a_treebank(db, shared):
    db.ingest(next((shared / "corpora" / "treebanks").rglob("fr*")))
    assert db.sql("SELECT avg((text = metadata['text'])::INTEGER) FROM sentences").item() == 1
