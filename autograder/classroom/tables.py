import csv
import io


def csv_bytes(rows):
    t = io.StringIO()
    csv.writer(t).writerows(rows)
    return t.getvalue().encode()
