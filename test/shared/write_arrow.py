"""write_arrow.py PARQUET_FILE OUT_DIR: the same table as Arrow files, and as Parquet to compare them with."""

import decimal
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

source, out = sys.argv[1], Path(sys.argv[2])
users = pq.read_table(source).drop_columns(["email", "phone"])
rows = users.to_pylist()
extra = {
    "price": pa.array([decimal.Decimal(f"{row['spend']:.2f}") for row in rows], pa.decimal128(12, 2)),
    "seen": users["last_visit"].cast(pa.timestamp("ns")),
    "count": users["orders"].cast(pa.uint32()),
    "home": pa.array([None if row["orders"] == 2 else {"city": row["city"], "age": row["age"]} for row in rows]),
    "taste": pa.array([[row["orders"] / 4, 0.5, row["spend"] / 512] for row in rows], pa.list_(pa.float32(), 3)),
    "liking": pa.array(
        [[(tag, len(tag) / 8) for tag in row["interests"]] if row["age"] else None for row in rows],
        pa.map_(pa.string(), pa.float64()),
    ),
    "nothing": pa.nulls(len(rows)),
}
for name, column in extra.items():
    users = users.append_column(name, column)
pq.write_table(users, out / "users.parquet")


def retyped(**types):
    return users.cast(pa.schema([field.with_type(types.get(field.name, field.type)) for field in users.schema]))


def write(name, table, new=pa.ipc.new_file, compression=None, batch_rows=5001):
    with new(out / name, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, max_chunksize=batch_rows)


write("lz4.feather", users, compression="lz4", batch_rows=None)
write("zstd.feather", users, compression="zstd")
write("stream.arrows", users, new=pa.ipc.new_stream, batch_rows=7)
write("large.arrow", retyped(city=pa.large_string(), interests=pa.large_list(pa.large_string()), signed_up=pa.date64()))
write("views.arrow", retyped(user_id=pa.string_view(), city=pa.string_view(), seen=pa.timestamp("s", "UTC")))
coded = users.set_column(users.column_names.index("gender"), "gender", pc.dictionary_encode(users["gender"]))
write("dictionary.arrow", coded, compression="lz4")
