"""Launches servers as their client would, and names the boundary that fails."""
