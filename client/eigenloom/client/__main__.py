"""`python -m eigenloom.client` is `eigenloom`."""

from eigenloom.client.commands import main

if __name__ == "__main__":
    raise SystemExit(main())
