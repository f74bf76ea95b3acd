"""What a caller of the library can get wrong, besides a UsageError."""


class NotFound(LookupError):
    """No such thing, or it is another user's: the two must look the same."""


class TooManyAttempts(Exception):
    def __init__(self, seconds: int, source: str) -> None:
        super().__init__(f"too many wrong passwords {source}; try again in {seconds} s")
        self.seconds = seconds
