"""dc.bot's records: map files, the keywords that they use, and ROADS, Index+ and raw output."""
