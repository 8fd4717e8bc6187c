# yaml-language-server: $schema=lookalike.schema.json
# Recommendation: the films nearest to the taste of someone who liked one comedy and one science fiction film.
#   npm run expand -- --config configs/films.yaml
base: ../data-samples/films/films.csv
method: mean
features:
  genres: tags
  title: ignore
audiences:
  - name: films
    seed: ../data-samples/films/liked.csv
    n: 8
    columns: [title]
