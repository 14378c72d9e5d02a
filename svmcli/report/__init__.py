"""What people read: summaries, tables, progress and plots."""
