"""Readers that turn files into records, and writers of rows and matrices."""
