"""nearest_numpy.py FOLDER COLUMNS N batch|single: top-N cosine queries in float32, on rows already divided by their norms.

Prints the rows found, then the seconds of the fastest of five rounds.
"""
import json
import sys
import time

import numpy as np

folder, columns, n, way = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
rows, queries = (np.fromfile(f"{folder}/{name}.f32", np.float32).reshape(-1, columns) for name in ("rows", "queries"))
rows /= np.linalg.norm(rows, axis=1, keepdims=True)


def top(block):
    cosines = (block / np.linalg.norm(block, axis=-1, keepdims=True)) @ rows.T
    best = np.argpartition(cosines, -n, axis=-1)[..., -n:]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, -1), axis=-1), -1)


seconds = []
for _ in range(5):
    start = time.perf_counter()
    found = top(queries) if way == "batch" else [top(query) for query in queries]
    seconds.append(time.perf_counter() - start)
print(json.dumps(np.array(found).tolist()))
print(min(seconds))
