"""A JSON document with arrays among its values, as one reproducible zip file without pickle."""

from __future__ import annotations

import io
import json
import math
import zipfile
from typing import Any

import numpy as np

from svmcli.arrays import Array

MANIFEST = "manifest.json"
MAX_UNPACKED = 1 << 34  # bytes

_EPOCH = (1980, 1, 1, 0, 0, 0)


def pack(document: dict[str, Any]) -> bytes:
    """Each array is a `.npy` member, which the manifest refers to as `{"$array": name}`."""
    members: dict[str, bytes] = {}

    def refer(array: Array) -> dict[str, str]:
        name, buffer = f"arrays/{len(members)}.npy", io.BytesIO()
        np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
        members[name] = buffer.getvalue()
        return {"$array": name}

    manifest = json.dumps(document, default=refer, allow_nan=False).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {MANIFEST: manifest, **members}.items():
            member = zipfile.ZipInfo(name, _EPOCH)
            member.external_attr = 0o644 << 16
            # Arrays of floats barely shrink, and inflating them would slow every `predict`.
            method = zipfile.ZIP_DEFLATED if name == MANIFEST else zipfile.ZIP_STORED
            archive.writestr(member, content, method, compresslevel=1)
    return packed.getvalue()


def unpack(data: bytes) -> Any:
    """Checks every member against its checksum, and every size before allocating it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED >> 30} GB")

        def resolve(value: dict[str, Any]) -> Any:
            refers = value.keys() == {"$array"} and isinstance(value["$array"], str)
            return _array(archive.read(value["$array"])) if refers else value

        return json.loads(archive.read(MANIFEST), object_hook=resolve)


def _array(content: bytes) -> Array:
    buffer = io.BytesIO(content)
    np.lib.format.read_magic(buffer)
    shape, _, dtype = np.lib.format.read_array_header_1_0(buffer)
    if dtype.kind not in "biuf":
        raise ValueError("an array holds something other than numbers")
    return np.frombuffer(content, dtype, math.prod(shape), buffer.tell()).reshape(shape)
