"""Sets of weights as an .npz file of plain arrays, with a description in JSON. Nothing in it is code."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from mvs_engine.errors import InputError
from mvs_engine.networks.weights import Weights

MOST_BYTES = 256 << 20


def packed(about: dict[str, Any], sets: Sequence[Weights]) -> bytes:
    tunes = {tune: number for number, tune in enumerate(dict.fromkeys(t for weights in sets for t in weights.tunes))}
    about = about | {"tunes": list(tunes), "corpora": [weights.corpus for weights in sets]}
    arrays: dict[str, Any] = {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}
    for number, weights in enumerate(sets):
        arrays[f"{number}/tunes"] = np.array([tunes[tune] for tune in weights.tunes], np.int32)
        arrays |= {f"{number}/symbols/{name}": array for name, array in weights.symbols.items()}
        arrays |= {f"{number}/weights/{name}": array for name, array in weights.arrays.items()}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def unpacked(data: bytes) -> tuple[dict[str, Any], list[Weights]]:
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_BYTES:
            raise ValueError(f"they are larger than the limit of {MOST_BYTES >> 20} MB")
        with np.load(io.BytesIO(data)) as file:
            arrays = {name: np.asarray(file[name]) for name in file.files}
        about, sets = json.loads(arrays["about"].tobytes()), []
        for number, corpus in enumerate(about["corpora"]):
            symbols, weights = (
                {name.removeprefix(folder): array for name, array in arrays.items() if name.startswith(folder)}
                for folder in (f"{number}/symbols/", f"{number}/weights/")
            )
            tunes = tuple(str(about["tunes"][place]) for place in arrays[f"{number}/tunes"])
            sets.append(Weights(str(corpus), tunes, symbols, weights))
    except (
        ValueError,
        TypeError,
        LookupError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"the network's arrays cannot be read ({error})") from error
    return about, sets
