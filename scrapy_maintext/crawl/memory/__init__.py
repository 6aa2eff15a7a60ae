"""Site memory: what a crawl has learned of each site's template."""
