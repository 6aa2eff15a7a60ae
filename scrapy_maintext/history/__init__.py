"""What crawls remember of their articles. The add-on and the crawl of whole sites share this store."""
