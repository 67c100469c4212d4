"""The data that every other package speaks in: values, predictions, findings and the host."""
