"""Saved pages and web archives: the one way from a record to its outcome, without Scrapy."""
