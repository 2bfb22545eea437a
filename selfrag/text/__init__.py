"""Plain functions over text: words, sentences, numbers and quotes."""
