"""What all panels are built from."""
