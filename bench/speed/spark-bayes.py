"""Trains Spark MLlib's Gaussian naive Bayes on a folder of Parquet files, and classifies them."""
import json
import sys
import time

from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import VectorAssembler

from local_spark import builder

folder, first_file = sys.argv[1:]
spark = builder.config("spark.sql.shuffle.partitions", "2").getOrCreate()
assembler = VectorAssembler(inputCols=["cpu", "memory", "network"], outputCol="features")


def train_and_classify(path):
    rows = assembler.transform(spark.read.parquet(path))
    start = time.perf_counter()
    model = NaiveBayes(modelType="gaussian").fit(rows)
    trained = time.perf_counter()
    # Without the columns of probabilities, Spark takes its shortest way to a label.
    labelled = model.setRawPredictionCol("").setProbabilityCol("").transform(rows)
    counts = labelled.groupBy("prediction").count().orderBy("prediction").collect()
    return {
        "version": spark.version,
        "train": trained - start,
        "classify": time.perf_counter() - trained,
        "counts": [row["count"] for row in counts],
    }


train_and_classify(first_file)  # Warms up the JVM.
print(json.dumps(train_and_classify(folder)))
