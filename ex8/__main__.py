"""The one command that a handout has: `python3 run.py data`."""

import argparse
import sys

from ex8.errors import Ex8Error
from ex8.judging.keyfile import load_exercise_key


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py", description="With no command, opens the notebook.")
    parser.add_argument("command", choices=["data"], help="fetch the exercise's data")
    parser.add_argument("--from", dest="source", metavar="DIR", help="copy them from a folder")
    options = parser.parse_args()
    try:
        load_exercise_key().fetch(options.source)
    except (Ex8Error, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
