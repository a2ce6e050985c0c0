"""The output of the commands that add reference data."""

from support.treebank import write_file


def test_gold_summary_uses_the_singular_for_one_class(one_sentence_db, cli, tmp_path):
    path = write_file(tmp_path / "classes.csv", "preposition,class\nnach,goal\nzu,goal\n")
    output = cli("gold", "add", one_sentence_db.store.directory, "mine", path).stdout
    assert "Gold standard mine: 2 prepositions in 1 class, 2 pairs." in output
