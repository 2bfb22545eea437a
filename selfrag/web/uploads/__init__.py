"""Files that people add to a served folder, and remove again."""
