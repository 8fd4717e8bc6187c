"""reshape.py SHAPE SOURCE_DIR OUT_DIR: a table of make_table.py, laid out or filled in another way."""

import sys
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

shape, source, out = sys.argv[1], Path(sys.argv[2]) / "users.parquet", Path(sys.argv[3])
users = out / "users.parquet"
rng = np.random.default_rng(1)


def rewrite(**options):
    table = pq.ParquetFile(source)
    with pq.ParquetWriter(users, table.schema_arrow, **options) as writer:
        for group in range(table.num_row_groups):
            writer.write_table(table.read_row_group(group))


if shape == "duckdb":
    duckdb.read_parquet(str(source)).write_parquet(str(users))
elif shape == "duckdb-v2":
    duckdb.execute(f"copy (from read_parquet(?)) to '{users}' (parquet_version v2)", [str(source)])
elif shape == "small-files":
    users.mkdir()
    table = pq.ParquetFile(source)
    for i, batch in enumerate(table.iter_batches(table.metadata.num_rows // 5000)):
        pq.write_table(pa.table(batch), users / f"part-{i:05}.parquet")
elif shape == "one-group":
    table = pq.read_table(source)
    pq.write_table(table, users, row_group_size=table.num_rows)
elif shape == "plain":
    rewrite(use_dictionary=False)
elif shape == "wide":
    ids = pq.read_table(source, columns=["user_id"])["user_id"]
    labels = pa.array([f"level_{i}" for i in range(12)])
    makers = [
        lambda: rng.poisson(3, len(ids)).astype("i4"),
        lambda: rng.lognormal(3, 1, len(ids)).round(1),
        lambda: labels.take(rng.integers(0, 12, len(ids))),
        lambda: rng.random(len(ids)) < 0.2,
    ]
    pq.write_table(pa.table({"user_id": ids, **{f"c{i:03}": makers[i % 4]() for i in range(1000)}}), users)
elif shape == "ties":
    pq.write_table(pq.read_table(source, columns=["user_id", "gender", "member"]), users)
elif shape == "lists":
    ids = pq.read_table(source, columns=["user_id"])["user_id"].to_numpy()
    pq.write_table(pa.table({"user_id": rng.choice(ids, 1_000_000, replace=False)}), out / "million.parquet")
    pq.write_table(pa.table({"user_id": rng.permutation(ids + (rng.random(len(ids)) < 0.5))}), out / "exclusions.parquet")
else:
    sys.exit(f"There is no shape {shape}.")
