"""All Scrapy, and all outbound traffic."""
