"""Listing, comparing and pruning stored runs."""
