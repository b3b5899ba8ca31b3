"""Times Spark on each of some queries over a Parquet file, which they call `readings`."""
import json
import sys
import time

from local_spark import builder

path, *queries = sys.argv[1:]
spark = builder.getOrCreate()
spark.read.parquet(path).createTempView("readings")


def timed(query):
    start = time.perf_counter()
    rows = spark.sql(query).collect()
    return {"ms": 1000 * (time.perf_counter() - start), "rows": rows}


print(json.dumps({"version": spark.version, "rounds": [timed(query) for query in queries]}))
