"""Fits scikit-learn's extra trees, set as Stillwell's are, and labels the rows after the training ones."""
import json
import sys
import time

import numpy as np
import sklearn
from sklearn.ensemble import ExtraTreesClassifier

path, (width, training, trees, rounds) = sys.argv[1], map(int, sys.argv[2:])
table = np.fromfile(path, np.float32).reshape(-1, width)
features, labels = np.asfortranarray(table[:training, :-1]), table[:training, -1]

seconds, cpus = [], []
for seed in range(rounds):
    forest = ExtraTreesClassifier(
        trees,
        max_features=0.25,
        bootstrap=True,
        max_samples=min(training, 20_000),
        min_samples_split=11,
        max_depth=40,
        n_jobs=-1,
        random_state=seed,
    )
    start, cpu = time.perf_counter(), time.process_time()
    forest.fit(features, labels)
    seconds.append(time.perf_counter() - start)
    cpus.append(time.process_time() - cpu)

predicted = forest.predict(table[training:, :-1]).astype(int).tolist()
print(json.dumps({"version": sklearn.__version__, "seconds": seconds, "cpus": cpus, "predicted": predicted}))
