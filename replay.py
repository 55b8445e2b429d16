"""Replay one trial of a stored run, and draw it. See `python replay.py --help`."""

from skillexp.stored.command import main

if __name__ == "__main__":
    main()
