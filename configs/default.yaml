# `npm run expand` starts from this file. Point `base` at your own user table, or pass --base.
base: ../data-samples/users.parquet
