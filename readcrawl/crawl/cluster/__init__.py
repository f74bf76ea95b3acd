"""One crawl over several scrapyd nodes."""
