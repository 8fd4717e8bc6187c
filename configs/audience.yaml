# yaml-language-server: $schema=lookalike.schema.json
# Audience expansion: the users of a made-up shop who are most like its best customers, in two tiers.
#   npm run expand -- --config configs/audience.yaml
base: ../data-samples/users.parquet
audiences:
  - name: best-customers
    seed: ../data-samples/seed.csv
    n: [1%, 5%]
