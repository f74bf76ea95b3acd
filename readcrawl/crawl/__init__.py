"""The code that uses Scrapy, and the traffic to the sites that are crawled."""
