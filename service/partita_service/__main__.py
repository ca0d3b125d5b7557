"""`python -m partita_service` is equivalent to `partita`."""

from partita_service.cli import main

if __name__ == "__main__":  # The subprocess that parses large bodies imports this module too.
    raise SystemExit(main())
