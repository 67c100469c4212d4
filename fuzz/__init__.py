"""Fuzzes the parsers against independent ones. See README.md."""
