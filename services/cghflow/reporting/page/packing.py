"""Long columns as compact text, which scripts/unpack.js reads.

A column is a matrix of bytes, one row per value. It is stored by plane (all first bytes, then all
second bytes, ...), since each plane has few distinct bytes. Run-length and Huffman coding then do
as well as a full deflate search in a third of the time.
"""

import base64
import zlib
from typing import TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cghflow.model.arrays import Codes, Floats, Integers, Strings

_MAX_TEXT_BYTES = 48
_MAX_STEPS = 2**29
_FREQUENCY_STEP = 1 / 250


class Packed(TypedDict, total=False):
    length: int
    planes: str
    delta: bool
    step: float


def pack_integers(values: Integers | Codes, *, delta: bool = False) -> Packed:
    """Exact for 32-bit values. `delta` suits those that change slowly."""
    signed = (np.diff(values, prepend=0) if delta else values).astype(np.int32)
    zigzag = ((signed << 1) ^ (signed >> 31)).view(np.uint32).astype("<u4")
    width = (int(zigzag.max(initial=0)).bit_length() + 7) // 8
    packed = _pack(zigzag.view(np.uint8).reshape(-1, 4)[:, :width])
    packed["delta"] = delta
    return packed


def pack_floats(values: Floats, step: float, *, delta: bool = False) -> Packed:
    """Rounded to multiples of `step`. NaN becomes 0."""
    steps = np.rint(np.nan_to_num(values / step).clip(-_MAX_STEPS, _MAX_STEPS))
    packed = pack_integers(steps.astype(np.int32), delta=delta)
    packed["step"] = step
    return packed


def pack_frequencies(values: Floats) -> Packed:
    """From 0 to 1, in one byte: steps from 0.5, and the lowest byte for NaN."""
    steps = np.rint((values.clip(0, 1) - 0.5) / _FREQUENCY_STEP)
    packed = pack_integers(np.nan_to_num(steps, copy=False, nan=-128).astype(np.int32))
    packed["step"] = _FREQUENCY_STEP
    return packed


def pack_text(values: Strings) -> Packed:
    """Each value is cut to 48 bytes."""
    if len(values) == 0:
        return pack_integers(np.empty(0, np.int32))
    cut = pc.binary_slice(values.cast(pa.binary()), 0, _MAX_TEXT_BYTES)
    width = pc.max(pc.binary_length(cut)).as_py() or 1
    padded = pc.ascii_rpad(cut.view(pa.string()), width, "\0")
    matrix = np.frombuffer(padded.buffers()[2], np.uint8, len(values) * width)
    return _pack(matrix.reshape(-1, width))


def _pack(matrix: NDArray[np.uint8]) -> Packed:
    compressor = zlib.compressobj(1, memLevel=9, strategy=zlib.Z_RLE)
    data = compressor.compress(np.ascontiguousarray(matrix.T).tobytes()) + compressor.flush()
    return {"length": len(matrix), "planes": base64.b64encode(data).decode()}
