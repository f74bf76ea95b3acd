"""Scrapy settings. docs/settings.md describes each of ours."""

import os

from scrapy.settings import default_settings as _scrapys

from readcrawl.extraction.job import EXTRACT_SECONDS, MIN_LENGTH
from readcrawl.extraction.pdf_options import OCR_LANGUAGES, OCR_SECONDS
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
READCRAWL_MIN_LENGTH = MIN_LENGTH
READCRAWL_EXTRACTOR = "auto"
READCRAWL_PDF_PAGES = None
READCRAWL_OCR = False
READCRAWL_OCR_LANGUAGES = OCR_LANGUAGES
READCRAWL_MARKDOWN = False
READCRAWL_CHUNKS = None
READCRAWL_COMMENTS = False
READCRAWL_LINKS = True
READCRAWL_IMAGES = True
READCRAWL_REPORT = None
READCRAWL_ONLY_NEW = None
READCRAWL_CHANGED = False
READCRAWL_SINCE = None
READCRAWL_PER_SOURCE = 0
READCRAWL_SAVE_TO = None
READCRAWL_DUE = False
READCRAWL_WAYBACK = False
READCRAWL_FOLLOW = False
READCRAWL_LIMIT = 1000
READCRAWL_DEPTH = None
READCRAWL_INCLUDE = None
READCRAWL_EXCLUDE = None
READCRAWL_FIELDS = None
READCRAWL_SITES = os.environ.get("READCRAWL_SITES") or None
READCRAWL_COOKIES = os.environ.get("READCRAWL_COOKIES") or None

READCRAWL_MAX_PAGES = 20
READCRAWL_WORKERS = 0
READCRAWL_EXTRACT_TIMEOUT = EXTRACT_SECONDS
READCRAWL_OCR_TIMEOUT = OCR_SECONDS
READCRAWL_RENDER_TIMEOUT = 30
READCRAWL_RENDER_PAGES = 4
READCRAWL_NODE_TIMEOUT = 20
READCRAWL_CHROMIUM = os.environ.get("READCRAWL_CHROMIUM")
READCRAWL_BROWSER_SANDBOX = os.environ.get("READCRAWL_BROWSER_SANDBOX") or True

# Politeness.
USER_AGENT = f"readcrawl/{VERSION} (article reader; obeys robots.txt when crawling)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "readcrawl"
ROBOTSTXT_PARSER = "readcrawl.crawl.download.robots_parser.RobotsParser"
CONCURRENT_REQUESTS = 200
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_DELAY = 0.5
DOWNLOAD_DELAY_JITTER = 0
READCRAWL_MAX_WAIT = 120
READCRAWL_WAYBACK_URL = "https://web.archive.org"
READCRAWL_WAYBACK_DELAY = 4
REFERRER_POLICY = "no-referrer"
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Language": "en, *;q=0.5",
}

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

# Scrapy would silently drop long addresses and errors; the spider gives each an outcome.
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

# A longer wait means that the page is there to be read, and reloads or moves on afterwards.
METAREFRESH_MAXDELAY = 11

# A request passes these from the top, and its response from the bottom. Retries are at 550.
DOWNLOADER_MIDDLEWARES = {
    "readcrawl.crawl.site_middleware.SitesMiddleware": 50,
    "readcrawl.crawl.download.robots.RobotsMiddleware": 100,
    "readcrawl.crawl.fetch.FetchMiddleware": 520,
    "readcrawl.crawl.download.redirects.RefreshTagMiddleware": 580,
    "readcrawl.crawl.download.redirects.RedirectMiddleware": 600,
    "readcrawl.crawl.download.cookies.InputCookiesMiddleware": 700,
    "readcrawl.crawl.cache.middleware.CacheMiddleware": 900,
    "readcrawl.crawl.download.robots.UnknownRulesMiddleware": 910,
    # Last, because requests would wait for ever for a response that a later part had held back.
    "readcrawl.crawl.cache.merging.MergeMiddleware": 100_000,
}
# Replaced by the above, or for compression and proxies by the download handler.
_REPLACED = {
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
}
ITEM_PIPELINES = {
    "readcrawl.crawl.pipeline.ArticlePipeline": 100,
    "readcrawl.crawl.pipeline.MarkdownPipeline": 105,
    "readcrawl.crawl.pipeline.NearCopyPipeline": 110,
}

EXTENSIONS = {
    "readcrawl.crawl.shared.Shared": 0,
    "readcrawl.crawl.unsupported.SettingsCheck": 0,
    "readcrawl.crawl.remote_control.LazyRemoteControl": 0,
    "scrapy.extensions.feedexport.FeedExporter": None,
    "readcrawl.crawl.exports.extension.StrictFeedExporter": 0,
}
FEED_EXPORT_ENCODING = "utf-8"
FEED_STORAGES = dict.fromkeys(("", "file"), "readcrawl.crawl.exports.storage.LocalFeedStorage")
FEED_EXPORTERS = {
    "atom": "readcrawl.crawl.exports.exporters.AtomExporter",
    "csv": "readcrawl.crawl.exports.exporters.CsvExporter",
    "markdown": "readcrawl.crawl.exports.exporters.MarkdownFolderExporter",
    "md": "readcrawl.crawl.exports.exporters.ManualExporter",
    "parquet": "readcrawl.crawl.exports.exporters.ParquetExporter",
    "text": "readcrawl.crawl.exports.exporters.TextFolderExporter",
    # Scrapy takes a name's last suffix for its format.
    **dict.fromkeys(("gz", "jsonl.gz"), "readcrawl.crawl.exports.exporters.GzipLinesExporter"),
    **dict.fromkeys(("zst", "jsonl.zst"), "readcrawl.crawl.exports.exporters.ZstdLinesExporter"),
}

# `-s DOWNLOADER_MIDDLEWARES=…` replaces the whole table, and adding a part must not remove ours.
DOWNLOADER_MIDDLEWARES_BASE = {
    **_scrapys.DOWNLOADER_MIDDLEWARES_BASE,
    **_REPLACED,
    **DOWNLOADER_MIDDLEWARES,
}
DOWNLOAD_HANDLERS_BASE = {**_scrapys.DOWNLOAD_HANDLERS_BASE, **DOWNLOAD_HANDLERS}
EXTENSIONS_BASE = {**_scrapys.EXTENSIONS_BASE, **EXTENSIONS}
# Scrapy would import it even if it were set to None.
del EXTENSIONS_BASE["scrapy.extensions.remote_control.RemoteControl"]
FEED_EXPORTERS_BASE = {**_scrapys.FEED_EXPORTERS_BASE, **FEED_EXPORTERS}
FEED_STORAGES_BASE = {**_scrapys.FEED_STORAGES_BASE, **FEED_STORAGES}
ITEM_PIPELINES_BASE = {**ITEM_PIPELINES}
