"""Scrapy settings. docs/settings.md describes each of ours."""

import os

from readcrawl.home import default_cache_dir
from readcrawl.version import VERSION

BOT_NAME = "readcrawl"
SPIDER_MODULES = ["readcrawl.crawl.spiders.article", "readcrawl.crawl.cluster.part_spider"]
COMMANDS_MODULE = "readcrawl.commands"
SPIDER_CONTRACTS = {"readcrawl.crawl.spiders.contracts.SamplePageContract": 1}
TWISTED_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
LOG_LEVEL = "INFO"

# What the spider's arguments override.
READCRAWL_REFRESH = "default"
READCRAWL_RESET_CACHE = False
READCRAWL_RENDER = "auto"
READCRAWL_MIN_LENGTH = 250
READCRAWL_EXTRACTOR = "auto"
READCRAWL_MARKDOWN = False
READCRAWL_REPORT = None
READCRAWL_ONLY_NEW = None
READCRAWL_CHANGED = False
READCRAWL_SINCE = None
READCRAWL_PER_SOURCE = 0
READCRAWL_SAVE_TO = None
READCRAWL_DUE = False

READCRAWL_WORKERS = 0
READCRAWL_EXTRACT_TIMEOUT = 20
READCRAWL_RENDER_TIMEOUT = 30
READCRAWL_RENDER_PAGES = 4
READCRAWL_NODE_TIMEOUT = 20
READCRAWL_CHROMIUM = os.environ.get("READCRAWL_CHROMIUM")
READCRAWL_BROWSER_SANDBOX = os.environ.get("READCRAWL_BROWSER_SANDBOX") or True

# Politeness.
USER_AGENT = f"readcrawl/{VERSION} (article reader; obeys robots.txt when crawling)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "readcrawl"
CONCURRENT_REQUESTS = 200
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_DELAY = 0.5
DOWNLOAD_DELAY_JITTER = 0
READCRAWL_MAX_WAIT = 120
REFERRER_POLICY = "no-referrer"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}

# Safety.
READCRAWL_ALLOW_HOSTS = os.environ.get("READCRAWL_ALLOW_HOSTS", "")
READCRAWL_ALLOW_PUBLIC = os.environ.get("READCRAWL_ALLOW_PUBLIC") or True
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 20 * 1024 * 1024
DOWNLOAD_TIMEOUT = 30
REDIRECT_MAX_TIMES = 10
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "readcrawl.crawl.download.handler.DownloadHandler"),
    **dict.fromkeys(("file", "ftp", "s3", "data")),
}

# Scrapy would drop these inputs without a word; the spider gives each an outcome.
URLLENGTH_LIMIT = 0
HTTPERROR_ALLOW_ALL = True
RETRY_EXCEPTIONS = ["readcrawl.crawl.failures.TransientRefusal"]
RETRY_GIVE_UP_LOG_LEVEL = "INFO"
# Scrapy starts this many tasks for each response, and ours has one item.
CONCURRENT_ITEMS = 1
# Scrapy would parse the callback's source code for each response.
WARN_ON_GENERATOR_RETURN_VALUE = False
# The frontier has already spread the requests over hosts.
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"

HTTPCACHE_ENABLED = True
HTTPCACHE_DIR = str(default_cache_dir())
HTTPCACHE_POLICY = "readcrawl.crawl.cache.policy.RefreshPolicy"
HTTPCACHE_STORAGE = "readcrawl.crawl.cache.storage.SqliteCacheStorage"

# The download handler decompresses, and our middlewares replace the others that are off.
COMPRESSION_ENABLED = False
COOKIES_ENABLED = False
METAREFRESH_ENABLED = False
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": None,
    "readcrawl.crawl.download.robots.RobotsMiddleware": 100,
    "readcrawl.crawl.browser.middleware.RenderMiddleware": 520,
    "readcrawl.crawl.cache.stale.StaleMiddleware": 540,
    "readcrawl.crawl.download.redirects.RedirectMiddleware": 600,
    "readcrawl.crawl.download.cookies.InputCookiesMiddleware": 700,
    "readcrawl.crawl.cache.middleware.CacheMiddleware": 900,
}
ITEM_PIPELINES = {"readcrawl.crawl.pipeline.ArticlePipeline": 100}

EXTENSIONS = {
    "scrapy.extensions.feedexport.FeedExporter": None,
    "readcrawl.crawl.exports.extension.StrictFeedExporter": 0,
}
FEED_EXPORT_ENCODING = "utf-8"
FEED_STORAGES = dict.fromkeys(("", "file"), "readcrawl.crawl.exports.storage.LocalFeedStorage")
FEED_EXPORTERS = {
    "atom": "readcrawl.crawl.exports.exporters.AtomExporter",
    "csv": "readcrawl.crawl.exports.exporters.CsvExporter",
    "json": "readcrawl.crawl.exports.exporters.JsonExporter",
    "markdown": "readcrawl.crawl.exports.exporters.MarkdownFolderExporter",
}
