"""The data and the figures of `make reflection`."""
