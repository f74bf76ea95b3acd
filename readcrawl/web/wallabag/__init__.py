"""wallabag's API under /wallabag, for the apps that speak it. It adds no rules to the library's."""
