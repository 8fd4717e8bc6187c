"""text_sklearn.py FOLDER OUT N: the N users whose bios have the highest TF-IDF cosine to the seed's mean."""
import os
import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import row_norms

folder, out, n = sys.argv[1], sys.argv[2], int(sys.argv[3])
users = pq.read_table(f"{folder}/users.parquet")
ids = users["user_id"].to_numpy()
is_seed = np.isin(ids, pq.read_table(f"{folder}/seed.parquet")["user_id"].to_numpy())

vectors = TfidfVectorizer(norm=None, dtype=np.float32).fit_transform(users["bio"].to_pylist())
crowd = np.asarray(vectors[is_seed].mean(axis=0)).ravel()
scores = 0.5 + 0.5 * (vectors @ crowd) / (row_norms(vectors) * np.linalg.norm(crowd))
scores[is_seed] = -1
best = np.argpartition(scores, -n)[-n:]
best = best[np.argsort(-scores[best])]

os.makedirs(out, exist_ok=True)
pyarrow.csv.write_csv(pa.table({"user_id": ids[best], "score": scores[best]}), f"{out}/seed.csv")
