"""make_texts.py FOLDER ROWS: users.parquet with a short made-up bio each, and seed.parquet with 1,000 ids.

Words follow Zipf's law over 60,000, some with accents. A third of each bio's words come from one of 50 topics.
"""
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

folder, rows = sys.argv[1], int(sys.argv[2])
random = np.random.default_rng(1)
syllables = [a + b for a in "bcdfghklmnprstvw" for b in ("a", "e", "i", "o", "u", "an", "er", "is", "ol")] + ["lé", "mü"]
made = ("".join(random.choice(syllables, 1 + (rank > 100) + rank % 3)) for rank in range(90_000))
words = np.array(list(dict.fromkeys(made))[:60_000], object)

lengths = random.integers(5, 21, rows)
topics = random.integers(0, 50, rows)
odds = 1 / np.arange(1, len(words) + 1)
ranks = random.choice(len(words), lengths.sum(), p=odds / odds.sum())
ranks = np.where(random.random(len(ranks)) < 1 / 3, (ranks + 1000 * np.repeat(topics, lengths)) % len(words), ranks)
tokens = words[ranks] + random.choice(np.array(["", ",", "!"], object), len(ranks), p=[0.9, 0.08, 0.02])
ends = lengths.cumsum()
bios = [" ".join(tokens[end - length : end]).capitalize() + "." for end, length in zip(ends, lengths)]

ids = np.arange(1, rows + 1)
pq.write_table(pa.table({"user_id": ids, "bio": bios}), f"{folder}/users.parquet", row_group_size=125_000)
pq.write_table(pa.table({"user_id": ids[topics == 7][:1000]}), f"{folder}/seed.parquet")
