"""The one command that a handout has: `python3 run.py data`."""

import argparse
import sys

from ex8.classic import URL, fetch
from ex8.errors import Ex8Error

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="run.py", description="With no command, opens the notebook.")
    parser.add_argument("command", choices=["data"], help="put the classic files in Data/")
    parser.add_argument("--from", dest="source", default=URL, metavar="DIR", help="copy them from a folder")
    try:
        fetch(parser.parse_args().source)
    except (Ex8Error, OSError) as error:
        sys.exit(f"Error: {error}")
