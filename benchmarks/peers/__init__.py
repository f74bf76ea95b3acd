"""What readcrawl is compared with."""
