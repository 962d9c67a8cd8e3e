"""The one setting of the C allocator that pictures need."""


def keep_freed_memory() -> None:
    """Stop glibc from returning each large picture's memory to the system, to be faulted in again.

    It keeps blocks as large as the largest that has been freed, up to 32 MiB: see mallopt(3).
    """
    bytes(31 << 20)
