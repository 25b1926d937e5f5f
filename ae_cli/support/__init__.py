"""What every other package leans on: errors, limits, files, tables and the words in messages."""
