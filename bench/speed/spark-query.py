"""Times Spark on each of some queries over a Parquet file, which they call `readings`."""
import json
import sys
import time

from pyspark.sql import SparkSession

path, *queries = sys.argv[1:]
spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.driver.memory", "4g")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .getOrCreate()
)
spark.read.parquet(path).createTempView("readings")


def timed(query):
    start = time.perf_counter()
    rows = spark.sql(query).collect()
    return {"ms": 1000 * (time.perf_counter() - start), "rows": rows}


print(json.dumps({"version": spark.version, "rounds": [timed(query) for query in queries]}))
