"""Runs the clients and the rules: what the commands and the library call."""
