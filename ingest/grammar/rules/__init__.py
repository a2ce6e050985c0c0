"""The grammar, with one short function for each rule. Increment RULES_VERSION if a change affects the counts.

Each public function has a doctest that the tests run. Its helper `print_occurrences` takes the words as `form/tag` or
`form/lemma/tag/features`, and the dependencies as `label(head, dependent)`. It prints each occurrence as
`preposition > object < governor`, followed by the columns of `occurrences` that are named in `columns`.
`print_phrases` does the same for the columns of `phrases`, and `print_dependencies` prints the rows of `dependencies`
as `role(head, dependent)`. The rules that only these two tables use do not affect the counts.
"""
