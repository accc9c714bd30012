"""Reading a user's tables and graphs, however they were saved."""
