# yaml-language-server: $schema=lookalike.schema.json
# Text search: three Chinese articles ranked for the query "apples are a fruit that I like".
#   npm run expand -- --config configs/search.yaml
base: ../data-samples/search/articles.csv
method: lucene
features:
  text: text
audiences:
  - name: search
    seed: ../data-samples/search/query.csv
    n: 3
