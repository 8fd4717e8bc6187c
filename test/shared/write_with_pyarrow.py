"""write_with_pyarrow.py SOURCE OUT_DIR: the same table in many layouts."""

import sys

import pyarrow.parquet as pq

table = pq.read_table(sys.argv[1])
plain = dict(use_dictionary=False)
layouts = {
    **{codec: dict(compression=codec) for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]},
    "tiny-pages": dict(data_page_size=64, write_batch_size=7),
    "tiny-groups": dict(row_group_size=37),
    "v2-pages": dict(data_page_version="2.0", data_page_size=500, write_batch_size=50),
    "fallback": dict(dictionary_pagesize_limit=100, data_page_size=500, write_batch_size=50),
    "plain": plain,
    "checksums": dict(write_page_checksum=True, write_page_index=True),
    "int96": dict(use_deprecated_int96_timestamps=True, use_compliant_nested_type=False),
    "delta": dict(
        **plain,
        data_page_version="2.0",
        column_encoding={
            "user_id": "DELTA_BYTE_ARRAY",
            "city": "DELTA_LENGTH_BYTE_ARRAY",
            "age": "DELTA_BINARY_PACKED",
            "seen": "DELTA_BINARY_PACKED",
            "spend": "BYTE_STREAM_SPLIT",
            "interests.list.element": "DELTA_BYTE_ARRAY",
        },
    ),
}
for name, options in layouts.items():
    pq.write_table(table, f"{sys.argv[2]}/pyarrow-{name}.parquet", **options)
