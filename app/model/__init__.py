"""The application state and its files, independent of any widget."""
