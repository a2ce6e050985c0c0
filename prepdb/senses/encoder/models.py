"""Resolve a model name or directory to a converted model in the user's cache."""

import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import xxhash
from filelock import FileLock

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import get_user_cache_directory
from prepdb.common.progress import track_progress
from prepdb.senses.encoder.conversion import CONFIG_FILE, MODEL_FILES, convert_model, load_tokenizer, read_config

DEFAULT_MODEL = "sentence-transformers/LaBSE"
DEFAULT_REVISION = "836121a0533e5664b21c7aacc5d22951f2b8b25b"
LAYER_FRACTION = 6 / 12  # Only this fraction of the layers is run, because middle layers represent senses best.

_CONVERSION_VERSION = 2  # Increment this when the output of convert_model changes.
_HUB_NAME_PATTERN = re.compile(r"(?P<repository>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<revision>[\w./-]+))?", re.ASCII)
_MODEL_ID_FILE = "identity.txt"
_LOCAL_MODEL_NAME = "folder"  # Stored vectors and runs contain this value in their model id, so it must not change.
_HASH_BLOCK_BYTES = 1 << 20


def get_cache_directory() -> Path:
    return get_user_cache_directory() / "models"


def get_model_id(model: str | None) -> str:
    """Return a string that identifies the model's name, revision and depth.

    For the default model, this requires neither its files nor the `encoder` extra.
    """
    if model in (None, DEFAULT_MODEL):
        return _format_model_id(DEFAULT_MODEL, DEFAULT_REVISION)
    return (prepare_model(model) / _MODEL_ID_FILE).read_text()


def get_layer_count(config: dict[str, Any]) -> int:
    """Return the number of layers that are run of a model with `config`."""
    return max(1, round(LAYER_FRACTION * config["num_hidden_layers"]))


def resolve_model_path(model: str | os.PathLike[str]) -> str:
    """Return the absolute path of `model` if it is a directory or a path object, and otherwise `model` itself.

    A worker has another working directory, in which a relative path such as `models/bert` would be a Hub name.
    """
    path = Path(os.path.expanduser(model))  # noqa: PTH111
    if isinstance(model, str) and (model in ("", DEFAULT_MODEL) or not path.is_dir()):
        return model
    return str(path.absolute())


def prepare_model(model: str | None) -> Path:
    """Return the directory of the converted `model`, downloading and converting it on the first call.

    `model` is a directory, a Hub name with an optional `@revision`, or None for the default model. A Hub name stays
    pinned to the revision that was downloaded first.
    """
    if not all(map(find_spec, ("ctranslate2", "huggingface_hub", "tokenizers"))):
        raise PrepdbError("The encoder needs CTranslate2. Install prepdb with its `encoder` extra.")
    if model is None or model == DEFAULT_MODEL:
        model = f"{DEFAULT_MODEL}@{DEFAULT_REVISION}"
    # Unlike Path.expanduser, os.path.expanduser does not raise an error for an unknown user.
    local_directory = Path(os.path.expanduser(model))  # noqa: PTH111
    is_local = bool(model) and local_directory.is_dir()
    hub_name = None if is_local else _HUB_NAME_PATTERN.fullmatch(model)
    if not (is_local or hub_name):
        raise PrepdbError(
            f"There is no directory '{model}', and it is not a Hub name such as FacebookAI/xlm-roberta-base."
        )
    try:
        source_key = _compute_directory_signature(local_directory) if is_local else model
        cache_key = xxhash.xxh3_64_hexdigest(f"{source_key} {LAYER_FRACTION} {_CONVERSION_VERSION}".encode())
        output_directory = get_cache_directory() / cache_key
        if output_directory.exists():
            return output_directory
        output_directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(output_directory.with_suffix(".lock")):
            # Another process may have installed the model while this process waited for the lock.
            if not output_directory.exists():
                source_directory, model_id = _fetch_source(hub_name, local_directory)
                _install_model(model, source_directory, model_id, output_directory)
    except OSError as error:
        raise PrepdbError(
            f"Cannot prepare the model {model}: {error}. PREPDB_CACHE and HF_HOME set the cache directories."
        ) from None
    return output_directory


def _fetch_source(hub_name: re.Match[str] | None, local_directory: Path) -> tuple[Path, str]:
    """Return the directory of the unconverted model, and the model id."""
    if hub_name is None:
        return local_directory, _format_model_id(_LOCAL_MODEL_NAME, _compute_content_hash(local_directory))
    from prepdb.senses.encoder.download import download_model

    snapshot_directory = download_model(hub_name["repository"], hub_name["revision"])
    return snapshot_directory, _format_model_id(hub_name["repository"], snapshot_directory.name)


def _format_model_id(name: str, revision: str) -> str:
    return f"{name}@{revision[:12]} depth={LAYER_FRACTION:.2f} format={_CONVERSION_VERSION}"


def _compute_directory_signature(directory: Path) -> str:
    """Return the path with the sizes and modification times of the model files, which is faster than hashing them."""
    if missing_files := [file_name for file_name in MODEL_FILES if not (directory / file_name).is_file()]:
        raise PrepdbError(
            f"The directory {directory} has no {missing_files[0]}. A model needs {', '.join(MODEL_FILES)}."
        )
    stats = [(directory / file_name).stat() for file_name in MODEL_FILES]
    return f"{directory.resolve()} {[(stat.st_size, stat.st_mtime_ns) for stat in stats]}"


def _compute_content_hash(directory: Path) -> str:
    digest = xxhash.xxh3_64()
    for file_name in MODEL_FILES:
        with (directory / file_name).open("rb") as file:
            while block := file.read(_HASH_BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()


def _install_model(model: str, source_directory: Path, model_id: str, output_directory: Path) -> None:
    """Convert the model in `source_directory`, and create `output_directory` atomically."""
    config = read_config(source_directory / CONFIG_FILE, model)
    staging_directory = output_directory.with_suffix(".unfinished")
    shutil.rmtree(staging_directory, ignore_errors=True)
    staging_directory.mkdir()
    try:
        with track_progress("Converting the model", None):
            convert_model(source_directory, config, get_layer_count(config), staging_directory)
            load_tokenizer(staging_directory)  # This validates the tokenizer file.
        (staging_directory / _MODEL_ID_FILE).write_text(model_id)
        staging_directory.rename(output_directory)
    except (KeyError, ValueError) as error:
        raise PrepdbError(
            f"The files of the model {model} are damaged or have an unsupported layout ({error}). "
            "Download the model again, or choose another model."
        ) from None
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
