"""One module for each library or layout that graphs come from. Each returns ``Packed`` arrays."""
