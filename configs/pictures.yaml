# yaml-language-server: $schema=lookalike.schema.json
# Classification: each new picture goes to the one of two crowds, of three pictures each, that it is more like.
#   npm run expand -- --config configs/pictures.yaml
base: ../data-samples/pictures/unsorted.csv
method: mean
features:
  photo: image
disjoint: true
n: 100%
columns: [photo]
seed:
  - ../data-samples/pictures/sunsets.csv
  - ../data-samples/pictures/meadows.csv
