"""From a request to a response: who may be asked, when, and how."""
