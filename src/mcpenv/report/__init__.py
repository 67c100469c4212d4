"""One module for each output format. Text from a config passes through `printable` on its way out."""
