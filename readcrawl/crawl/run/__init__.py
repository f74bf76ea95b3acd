"""The bookkeeping of one crawl: what is left to fetch, and what became of each input."""
