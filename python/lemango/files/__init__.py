"""Reading the files that people have. Each format gives batches of graphs with a row of text for each."""
