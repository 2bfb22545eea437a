"""One step a file. A node returns an update, and never chooses an edge."""
