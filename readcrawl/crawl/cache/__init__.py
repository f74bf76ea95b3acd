"""The HTTP cache: a policy decides, a storage persists, a middleware sequences them."""
