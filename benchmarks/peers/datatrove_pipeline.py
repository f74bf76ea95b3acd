"""A datatrove pipeline from a folder of WARC files to Parquet, with trafilatura or our reader."""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.base import PipelineStep
from datatrove.pipeline.writers import ParquetWriter


def reading(name: str, archives: str) -> list[PipelineStep]:
    if name == "readcrawl":
        from readcrawl.datatrove import Reader

        return [Reader(archives, fields=["url"])]
    from datatrove.pipeline.extractors import Trafilatura
    from datatrove.pipeline.readers import WarcReader

    # The default of 1 s drops slow pages on a busy machine.
    return [WarcReader(archives), Trafilatura(timeout=60)]


if __name__ == "__main__":
    name, archives, out = sys.argv[1:]
    pipeline = [*reading(name, archives), ParquetWriter(f"{out}/articles")]
    LocalPipelineExecutor(pipeline, logging_dir=f"{out}/logs").run()
