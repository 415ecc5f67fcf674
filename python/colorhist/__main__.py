"""`python -m colorhist`."""

from colorhist.cli import main

if __name__ == "__main__":
    main()
