"""The only code that starts processes, looks at running ones, or opens sockets."""
