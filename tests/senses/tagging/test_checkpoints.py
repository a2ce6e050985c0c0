"""Tests of the keys that let stored runs and checkpoints be reused."""

from prepdb.corpus import Selection
from prepdb.runs.kinds import RunKind
from prepdb.runs.models import RunContext, RunSettings, encode_parameters
from prepdb.senses.encoder.checkpoints import compute_job_key


def test_job_key_equals_the_key_in_format_2_stores():
    selection = Selection(["news", "web"], 1234)
    context = RunContext(kind=RunKind.TAG, study="tag", selection=selection, content_hashes={"uses": "abc"})
    settings = RunSettings(
        method="logistic",
        method_version=1,
        k=41,
        seed=0,
        prepositions=("über", "in"),
        parameters=encode_parameters(model="m", examples="e", labels=None, sample=None),
    )
    assert compute_job_key(context, settings) == "82e29080e187e8b3"
