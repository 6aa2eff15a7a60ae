"""The Scrapy components: thin layers around the core."""
