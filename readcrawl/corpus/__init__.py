"""`readcrawl corpus`: many archives to a folder of Parquet files, on datatrove's executors."""
