"""What differs between library versions, and every use of a private API."""
