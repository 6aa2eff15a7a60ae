"""Share one crawl among many processes or machines: SCRAPY_SETTINGS_MODULE=articles.settings_redis."""

import os

from .settings import *  # noqa: F403

REDIS_URL = os.environ.get("REDIS_URL", "redis://127.0.0.1:6379")
SCHEDULER = "scrapy_redis.scheduler.Scheduler"
DUPEFILTER_CLASS = "scrapy_redis.dupefilter.RFPDupeFilter"
# Otherwise the first process to finish would clear the queue and the record of what was seen.
SCHEDULER_PERSIST = True

EXTENSIONS = {"articles.extensions.WaitForWork": 500}
WAIT_FOR_WORK_SECONDS = 30
