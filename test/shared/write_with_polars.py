"""write_with_polars.py SOURCE OUT_DIR: the same table as Polars writes it."""

import sys

import polars as pl

table = pl.read_parquet(sys.argv[1])
table.write_parquet(f"{sys.argv[2]}/polars-default.parquet")
table.write_parquet(f"{sys.argv[2]}/polars-small.parquet", compression="lz4", row_group_size=500, data_page_size=300)
table.with_columns(pl.col("city").cast(pl.Categorical)).write_parquet(f"{sys.argv[2]}/polars-categorical.parquet", compression="snappy")
