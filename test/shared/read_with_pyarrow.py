"""read_with_pyarrow.py OUT_DIR FILE...: each file's columns as JSON, in the plain form of test/support/decode.ts."""

import json
import math
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

PER_DAY = {"s": 86400, "ms": 86400e3, "us": 86400e6, "ns": 86400e9}


def scalars(array):
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return scalars(array.storage)
    if pa.types.is_timestamp(kind):
        return [v if v is None else v / PER_DAY[kind.unit] for v in array.cast(pa.int64()).to_pylist()]
    if pa.types.is_date32(kind):
        return array.cast(pa.int32()).to_pylist()
    return [plain(value) for value in array.to_pylist()]


def plain(value):
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, dict):
        return [plain(each) for each in value.values()]
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    return float(value) if math.isfinite(value) else None


def columns(name, array):
    if pa.types.is_struct(array.type):
        for field, child in zip(array.type, array.flatten()):
            yield from columns(f"{name}.{field.name}", child)
    elif pa.types.is_nested(array.type):
        yield name, [plain(row) or [None] for row in array.to_pylist()]
    else:
        yield name, scalars(array)


for path in map(Path, sys.argv[2:]):
    table = pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read()
    found = {}
    for name in table.column_names:
        try:
            found.update(columns(name, table[name].combine_chunks()))
        except (OverflowError, ValueError, TypeError):
            pass
    (Path(sys.argv[1]) / f"{path.name}.json").write_text(json.dumps(found))
