"""What an author does to a source notebook: release it, and audit its checks."""
