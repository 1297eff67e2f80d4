"""File access: input streams, atomic writes, the container format and tables."""
