"""Whole sites: a spider fills a ledger, which is settled and then exported."""
