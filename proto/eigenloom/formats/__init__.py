"""Files and notations that both the server and the client read or write."""
