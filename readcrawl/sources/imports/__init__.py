"""The export files of reading lists, browsers and readcrawl itself."""
