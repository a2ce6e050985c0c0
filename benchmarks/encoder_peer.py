"""Runs the transformers side of encoder.py, in an interpreter that has torch and transformers but not prepdb.

Standard input is a JSON object with the model and the windows. Standard output has their vectors and the duration.
"""

import json
import sys
import time
from collections import defaultdict
from itertools import batched

import torch
import transformers

BATCH_SIZE = 64


def load_network(name, revision, layer_count):
    network = transformers.AutoModel.from_pretrained(
        name, revision=revision, num_hidden_layers=layer_count, dtype=torch.float32
    )
    network.pooler = None
    return network.eval()


@torch.inference_mode()
def embed_windows(network, windows):
    """Return a vector for each window. Like prepdb, this encodes identical windows once and uses no padding."""
    sequences_by_length = defaultdict(list)
    for token_ids in {tuple(token_ids) for token_ids, *_ in windows}:
        sequences_by_length[len(token_ids)].append(token_ids)
    hidden_states = {}
    for sequences in sequences_by_length.values():
        for batch in batched(sequences, BATCH_SIZE, strict=False):
            hidden_states.update(zip(batch, network(torch.tensor(batch)).last_hidden_state.numpy(), strict=True))
    return [hidden_states[tuple(token_ids)][start:end].mean(axis=0) for token_ids, start, end in windows]


def main():
    request = json.load(sys.stdin)
    transformers.logging.set_verbosity_error()
    torch.set_num_threads(request["thread_count"])
    network = load_network(**request["model"])
    embed_windows(network, request["windows"][:BATCH_SIZE])  # The first call reads the weights from disk.
    start_time = time.perf_counter()
    vectors = embed_windows(network, request["windows"])
    seconds = time.perf_counter() - start_time
    json.dump({"seconds": seconds, "vectors": [vector.tolist() for vector in vectors]}, sys.stdout)


if __name__ == "__main__":
    main()
