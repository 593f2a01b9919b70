"""The workspace's database: the only SQL in Dewdrop."""
