"""A crawl's output: a folder, a feed or a stream."""
