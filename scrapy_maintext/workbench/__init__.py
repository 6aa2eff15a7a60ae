"""The browser tool for tuning sites, and the store of sample pages that it works on."""
