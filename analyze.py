"""Turn the stored runs into figures, tables and a report. See `python analyze.py --help`."""

from skillexp.cli.analyze import main

if __name__ == "__main__":
    main()
