-- The text of occurrences.

CREATE OR REPLACE MACRO with_text(hits, reach := NULL) AS TABLE FROM internal.add_sentence_text(hits, reach);
COMMENT ON MACRO TABLE with_text IS 'A named table or CTE of occurrences, with their sentences; reach limits the words on each side.';
