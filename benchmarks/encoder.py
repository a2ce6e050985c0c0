"""Times the encoder against transformers in float32, with the same model, layers and windows.

Usage: python benchmarks/encoder.py STORE PEER_PYTHON [--model M] [--rows N]
PEER_PYTHON needs `pip install torch transformers`. It must be another environment, because transformers does not accept
the version of tokenizers that prepdb needs. Both timings exclude loading the model, and include tokenising the text and
building the windows.
"""

import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import polars as pl
from harness import create_argument_parser, print_markdown_table
from huggingface_hub import hf_hub_download

import prepdb
from prepdb.common.cores import get_core_count
from prepdb.senses.encoder import models
from prepdb.senses.encoder.embedder import encode_frames
from prepdb.senses.encoder.inference import CONTEXT_COLUMNS, Encoder, get_preposition_vectors

ROUND_COUNT = 3
PEER_SCRIPT = Path(__file__).with_name("encoder_peer.py")
SORT_KEYS = {
    "Random sample": "hash(corpus, file, sentence, position)",
    "Running text": "corpus, file, sentence, position",
}


def fetch_contexts(store, sort_key, row_count):
    texts = prepdb.open(store).sql(f"""
        WITH selected AS (FROM occurrences WHERE is_counted(kind) ORDER BY {sort_key} LIMIT {row_count})
        SELECT before, word, after FROM with_text('selected') ORDER BY corpus, file, sentence, position
    """)
    return texts.with_columns(pl.lit(None, pl.Int32).alias(name) for name in CONTEXT_COLUMNS[3:])


def describe_model(model):
    """Return the arguments of the peer's `load_network`."""
    name, _, revision = (model or f"{models.DEFAULT_MODEL}@{models.DEFAULT_REVISION}").partition("@")
    config = json.loads(Path(hf_hub_download(name, "config.json", revision=revision or None)).read_text())
    return {"name": name, "revision": revision or None, "layer_count": models.get_layer_count(config)}


def measure_peer(peer_python, model, encoder, contexts):
    """Return the seconds that transformers takes for `contexts`, and its vectors."""
    start_time = time.perf_counter()
    windows = [(token_ids, spans[0].start, spans[0].stop) for token_ids, spans in encoder.build_windows(contexts)]
    window_seconds = time.perf_counter() - start_time
    request = json.dumps({"model": model, "windows": windows, "thread_count": get_core_count()})
    response = json.loads(subprocess.check_output([peer_python, PEER_SCRIPT], input=request, text=True))
    return window_seconds + response["seconds"], np.array(response["vectors"])


def measure_prepdb(encoder, contexts):
    """Return the seconds that prepdb takes for `contexts`, and its vectors."""
    start_time = time.perf_counter()
    batches = encode_frames(
        encoder, [contexts.select(context=contexts.to_struct())], scheduler=None, advance_progress=lambda _: None
    )
    vectors = get_preposition_vectors(np.concatenate([vectors for _, vectors in batches])).astype(np.float32)
    return time.perf_counter() - start_time, vectors


def compute_median_cosine(vectors_a, vectors_b):
    norm_products = np.linalg.norm(vectors_a, axis=1) * np.linalg.norm(vectors_b, axis=1)
    return np.median((vectors_a * vectors_b).sum(axis=1) / norm_products)


def compare_encoders(peer_python, model, encoder, contexts):
    """Return the cells of a table row. The two encoders alternate, so varying load affects them equally."""
    prepdb_durations, peer_durations = [], []
    for _ in range(ROUND_COUNT):
        prepdb_seconds, prepdb_vectors = measure_prepdb(encoder, contexts)
        peer_seconds, peer_vectors = measure_peer(peer_python, model, encoder, contexts)
        prepdb_durations.append(prepdb_seconds)
        peer_durations.append(peer_seconds)
    prepdb_rate, peer_rate = (
        len(contexts) / statistics.median(values) for values in (prepdb_durations, peer_durations)
    )
    cosine = compute_median_cosine(prepdb_vectors, peer_vectors)
    return [f"{prepdb_rate:.0f}", f"{peer_rate:.0f}", f"{prepdb_rate / peer_rate:.1f}x", f"{cosine:.4f}"]


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("store")
    parser.add_argument("peer_python")
    parser.add_argument("--model")
    parser.add_argument("--rows", type=int, default=2000)
    arguments = parser.parse_args()
    encoder, model = Encoder(arguments.model), describe_model(arguments.model)
    print(f"{encoder.name}: {encoder.dimensions} dimensions, {get_core_count()} threads\n")
    rows = []
    for name, sort_key in SORT_KEYS.items():
        contexts = fetch_contexts(arguments.store, sort_key, arguments.rows)
        rows.append([name, *compare_encoders(arguments.peer_python, model, encoder, contexts)])
    print_markdown_table(["Occurrences", "prepdb a second", "transformers a second", "Ratio", "Median cosine"], rows)


if __name__ == "__main__":
    main()
