"""Helpers for people who write clients and servers. Our own servers and `run` stand on them too."""
