"""The panels on word senses."""
