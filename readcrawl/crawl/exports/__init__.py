"""Scrapy's feed exports, made to fail loudly and to leave whole files."""
