"""The model file: an npz archive of arrays, with a JSON manifest that gives their key paths."""

import io
import json
from typing import Any
from zipfile import BadZipFile
from zlib import error as DecompressionError

import numpy as np

from partita.analysis.predict import Predictor
from partita.errors import UnreadableFile
from partita.schemas.results import Result
from partita.schemas.spec import Analysis
from partita.serialization import extract_arrays, insert_arrays

FORMAT_NAME = "partita-model"
FORMAT_VERSION = 2  # In version 1 the predictor has its reference rows, and no labels of its own.

type StoredModel = tuple[Analysis, Result, Predictor]


def encode_model(spec: Analysis, result: Result, predictor: Predictor) -> bytes:
    root, arrays = extract_arrays(predictor)
    manifest = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "spec": spec.model_dump(mode="json", exclude={"dataset"}),
        "result": result.model_dump(mode="json", exclude={"labels", "tree"}),
        "predictor": root,
        "array_paths": [path for path, _ in arrays],
    }
    members: dict[str, Any] = {f"array_{index}": array for index, (_, array) in enumerate(arrays)}
    members["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **members)
    return file.getvalue()


def decode_model(content: bytes) -> StoredModel:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False) as archive:
            manifest = json.loads(archive["manifest"].tobytes())
            if manifest["format"] != FORMAT_NAME or manifest["version"] > FORMAT_VERSION:
                raise UnreadableFile(
                    f"The model file has format version {manifest['version']}, and this release "
                    f"reads versions up to {FORMAT_VERSION}. Upgrade Partita."
                )
            paths = manifest["array_paths"]
            arrays = [(path, archive[f"array_{index}"]) for index, path in enumerate(paths)]
        spec, result = manifest["spec"], manifest["result"]
        predictor = insert_arrays(manifest["predictor"], arrays)
        return Analysis.model_validate(spec), Result.model_validate(result), predictor
    except (BadZipFile, DecompressionError, EOFError, LookupError, TypeError, ValueError) as error:
        raise UnreadableFile("The file is not a Partita model, or it is damaged.") from error
