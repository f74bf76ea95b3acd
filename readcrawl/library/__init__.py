"""The reading list: saving, refreshing, highlights and accounts, with no web and no network."""
