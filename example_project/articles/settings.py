BOT_NAME = "articles"
SPIDER_MODULES = ["articles.spiders"]
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 4
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0.5
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"

ADDONS = {"scrapy_maintext.Addon": 100}

MAINTEXT_KINDS = ["article", "documentation", "forum"]  # No section fronts, products or log-in pages.
MAINTEXT_DROP_DUPLICATES = True
MAINTEXT_MAX_PAGES = 10

# From an article's attribute to a field of ArticleItem.
MAINTEXT_FIELDS = {
    "kind": "kind",
    "title": "headline",
    "authors": "authors",
    "published": "published",
    "language": "language",
    "confidence": "confidence",
    "text": "text",
    "markdown": "markdown",
    "posts": "posts",
    "comments": "comments",
}

MAINTEXT_DOMAINS = {
    "127.0.0.1": {"remove": [".corrections-policy"]},  # The bundled site.
    "example.com": 0.7,
    "blog.example.com": {"algorithm": "extmaintext", "threshold": 0.4},
    "example.org": {"select": "div.story", "remove": [".promo", "//aside"], "encoding": "gbk"},
}
