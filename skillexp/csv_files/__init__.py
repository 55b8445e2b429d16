"""CSV files as spreadsheets save and open them."""

from skillexp.csv_files.reading import CsvFile, open_text, read_csv
from skillexp.csv_files.writing import write_csv

__all__ = ["CsvFile", "open_text", "read_csv", "write_csv"]
