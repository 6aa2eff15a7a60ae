"""Find the options that suit a site, from a few labelled pages."""
