"""Turns wanted changes into text splices, confirms them by predicting again, and writes files safely."""
