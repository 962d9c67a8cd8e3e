"""`python -m eigenloom.server` is `eigenloom-server`."""

from eigenloom.server.commands import main

if __name__ == "__main__":
    raise SystemExit(main())
