"""Tests of model conversion and inference."""

import pickle
import sys

import numpy as np
import polars as pl
import pytest
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from scipy.special import erf, softmax
from support.tiny_encoder import HEAD_COUNT, HIDDEN_SIZE, LAYER_COUNT, VOCABULARY, generate_tensors, write_tiny_model

from prepdb import PrepdbError
from prepdb.senses.encoder import models
from prepdb.senses.encoder.conversion import load_tokenizer
from prepdb.senses.encoder.inference import CONTEXT_COLUMNS, Encoder, get_preposition_vectors


def make_contexts(*sentences, **offsets):
    """Return the encoder's input for sentences of the form `before|word|after`, with `offsets` such as object_start."""
    texts = pl.DataFrame([sentence.split("|") for sentence in sentences], CONTEXT_COLUMNS[:3], orient="row")
    return texts.with_columns(pl.lit(offsets.get(name), pl.Int32).alias(name) for name in CONTEXT_COLUMNS[3:])


def encode_prepositions(encoder, contexts):
    return get_preposition_vectors(encoder.encode_contexts(contexts))


def compute_cosine(left, right):
    left, right = np.asarray(left, float), np.asarray(right, float)
    return (left * right).sum(axis=-1) / np.linalg.norm(left, axis=-1) / np.linalg.norm(right, axis=-1)


def run_reference_bert(get_tensor, token_ids, *, layer_count, head_count, first_position=0):
    """Return the hidden states of BERT as its paper defines it, in floating point."""

    def apply_linear(states, name):
        return states @ get_tensor(f"{name}.weight")[:].T + get_tensor(f"{name}.bias")[:]

    def apply_layer_norm(states, name):
        standardized = (states - states.mean(axis=1, keepdims=True)) / states.std(axis=1, keepdims=True)
        return standardized * get_tensor(f"{name}.LayerNorm.weight")[:] + get_tensor(f"{name}.LayerNorm.bias")[:]

    def read_embeddings(name, indices):
        return np.concatenate(
            [get_tensor(f"embeddings.{name}_embeddings.weight")[index : index + 1] for index in indices]
        )

    def apply_attention(states, prefix):
        projections = (
            np.split(apply_linear(states, f"{prefix}.attention.self.{name}"), head_count, axis=1)
            for name in ("query", "key", "value")
        )
        heads = [
            softmax(query @ key.T / query.shape[1] ** 0.5, axis=1) @ value
            for query, key, value in zip(*projections, strict=True)
        ]
        return apply_linear(np.hstack(heads), f"{prefix}.attention.output.dense")

    positions = range(first_position, first_position + len(token_ids))
    states = read_embeddings("word", token_ids) + read_embeddings("position", positions)
    states = apply_layer_norm(states + read_embeddings("token_type", [0]), "embeddings")
    for index in range(layer_count):
        prefix = f"encoder.layer.{index}"
        states = apply_layer_norm(states + apply_attention(states, prefix), f"{prefix}.attention.output")
        intermediate = apply_linear(states, f"{prefix}.intermediate.dense")
        activations = intermediate * (1 + erf(intermediate / 2**0.5)) / 2
        states = apply_layer_norm(states + apply_linear(activations, f"{prefix}.output.dense"), f"{prefix}.output")
    return states


@pytest.fixture(scope="module")
def default_encoder():
    return Encoder()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PREPDB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def model_directory(tmp_path, empty_cache):
    """A tiny model that the test may modify."""
    return write_tiny_model(tmp_path / "model")


@pytest.mark.slow
def test_default_model_matches_the_reference_implementation(default_encoder):
    weights_path = hf_hub_download(models.DEFAULT_MODEL, "model.safetensors", revision=models.DEFAULT_REVISION)
    token_ids = load_tokenizer(models.prepare_model(None)).encode("Wir warten auf den Bus.").ids[:-1]
    with safe_open(weights_path, "np") as tensors:
        expected = run_reference_bert(tensors.get_slice, token_ids, layer_count=6, head_count=12)[3]
    vectors = encode_prepositions(default_encoder, make_contexts("Wir warten |auf| den Bus."))
    assert (vectors.dtype, vectors.shape) == (np.float16, (1, 768))
    assert compute_cosine(vectors[0], expected) > 0.99


@pytest.mark.slow
def test_equal_senses_are_most_similar_across_languages(default_encoder):
    english = encode_prepositions(
        default_encoder, make_contexts("She left |in| the morning.", "She sat |in| the kitchen.")
    )
    german = encode_prepositions(default_encoder, make_contexts("Er kam |im| Oktober.", "Er schlief |im| Garten."))
    assert compute_cosine(english[:, None], german).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.slow
def test_rows_are_encoded_independently(default_encoder):
    contexts = make_contexts(
        "|Im| Mai fuhr er zur See.",
        "Im Mai fuhr er |zur| See.",
        "It rained, and we stayed at home |because of| it for the rest of the week.",
        "word " * 20_000 + "|in| " + "word " * 20_000,
        "我们" * 20_000 + "|在|" + "北京" * 20_000,
        "x" * 1000 + "|y|" + "z" * 1000,
        "Il parle au|| voisin.",
        "|| a start",
        "|of|",
        "||",
    )
    batch_vectors = encode_prepositions(default_encoder, pl.concat([contexts] * 3))
    row_vectors = np.vstack([encode_prepositions(default_encoder, row) for row in contexts.iter_slices(1)])
    assert compute_cosine(batch_vectors, np.tile(row_vectors, (3, 1))).min() > 0.999


def test_empty_input_gives_an_empty_matrix(tiny_model):
    assert Encoder(str(tiny_model)).encode_contexts(make_contexts("a |b| c").clear()).shape == (0, 3 * HIDDEN_SIZE)


@pytest.mark.parametrize(
    ("sentence", "expected_window", "expected_word"),
    [
        ("a b c d e f |g| h i j k l m", "cdefghijk", "g"),
        ("a |b| c d e f g h i j k l m", "abcdefghi", "b"),
        ("a b c d e f g h i j k |l| m", "efghijklm", "l"),
        ("a |b c| d", "abcd", "bc"),
        ("a b|| c", "abc", "b"),
    ],
)
def test_window_is_centred_on_the_word_within_the_sentence(tiny_model, sentence, expected_window, expected_word):
    [window] = Encoder(str(tiny_model), width=9).build_windows(make_contexts(sentence))
    subwords = [VOCABULARY[token_id] for token_id in window.ids]
    assert subwords == ["[CLS]", *expected_window]
    assert subwords[window.spans[0]] == list(expected_word)


@pytest.mark.parametrize(("model_type", "first_position"), [("bert", 0), ("roberta", 2), ("xlm-roberta", 2)])
def test_local_model_runs_half_of_its_layers(tmp_path, empty_cache, model_type, first_position):
    encoder = Encoder(str(write_tiny_model(tmp_path / "model", model_type, seed=0)))
    states = run_reference_bert(
        generate_tensors(seed=0).get,
        [VOCABULARY.index(subword) for subword in ("[CLS]", *"abcd")],
        layer_count=LAYER_COUNT // 2,
        head_count=HEAD_COUNT,
        first_position=first_position,
    )
    contexts = make_contexts("a |b c| d", object_start=6, object_end=7, governor_start=0, governor_end=1)
    expected = [states[2:4].mean(axis=0), states[4], states[1]]
    assert compute_cosine(encoder.encode_contexts(contexts).reshape(3, HIDDEN_SIZE), expected).min() > 0.995
    assert pickle.loads(pickle.dumps(encoder)).name == encoder.name


@pytest.mark.parametrize(("start", "is_in_window"), [(0, False), (396, True), (404, True), (430, False), (900, False)])
def test_object_outside_the_window_has_no_vector(tiny_model, start, is_in_window):
    contexts = make_contexts("a " * 200 + "|b|" + " c" * 200, object_start=start, object_end=start + 1)
    vectors = Encoder(str(tiny_model), width=9).encode_contexts(contexts).reshape(3, HIDDEN_SIZE)
    assert np.isfinite(vectors).all(axis=1).tolist() == [True, is_in_window, False]


def test_name_depends_on_weights_and_width_but_not_on_the_path(model_directory):
    name = Encoder(str(model_directory)).name
    assert name.startswith("folder@")  # Existing stores contain this prefix.
    assert Encoder(str(model_directory), width=12).name != name
    moved_directory = model_directory.rename(model_directory.with_name("moved"))
    assert Encoder(str(moved_directory)).name == name
    write_tiny_model(moved_directory, seed=1)
    assert Encoder(str(moved_directory)).name != name


def test_default_name_is_stable_and_needs_no_download(empty_cache):
    model_id = "sentence-transformers/LaBSE@836121a0533e depth=0.50 format=2"
    assert Encoder().name == f"{model_id} width=18 pooling=preposition+object+governor"
    assert not models.get_cache_directory().exists()


@pytest.mark.parametrize(
    ("file_name", "content", "message"),
    [
        ("config.json", '{"model_type": "gpt2"}', "of type gpt2. Choose .* bert"),
        ("config.json", "[", "damaged"),
        ("model.safetensors", "version https://git-lfs", "damaged"),
        ("model.safetensors", "", "damaged"),
        ("tokenizer.json", "{}", "damaged"),
        ("tokenizer.json", None, "has no tokenizer.json"),
    ],
)
def test_invalid_model_raises_and_leaves_no_cache_entry(model_directory, file_name, content, message):
    if content is None:
        (model_directory / file_name).unlink()
    else:
        (model_directory / file_name).write_text(content)
    with pytest.raises(PrepdbError, match=message):
        Encoder(str(model_directory)).encode_contexts(make_contexts("a |b| c"))
    assert not list(models.get_cache_directory().glob("*/*"))


@pytest.mark.parametrize("model", ["./missing/directory", "", "two words", pytest.param("x " * 300, id="too long")])
def test_model_that_is_neither_a_directory_nor_a_hub_name_raises(empty_cache, model):
    with pytest.raises(PrepdbError, match="There is no directory"):
        Encoder(model).encode_contexts(make_contexts("a |b| c"))


def test_missing_extra_names_the_remedy(model_directory, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(PrepdbError, match="Install prepdb with its `encoder` extra"):
        Encoder(str(model_directory)).encode_contexts(make_contexts("a |b| c"))
