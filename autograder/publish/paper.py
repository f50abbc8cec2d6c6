"""Print the one-page form of the book with Chromium."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import UserError

_NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
]
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


def find_chromium() -> str:
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else _NAMES
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    raise UserError("A PDF needs Chromium or Chrome. Install one, or set CHROMIUM to its path.")


def print_page(chromium: str, page: Path, pdf: Path) -> None:
    pdf.unlink(missing_ok=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [
            chromium,
            "--headless",
            "--no-first-run",
            *OFFLINE,
            *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
            f"--user-data-dir={profile}",
            "--no-pdf-header-footer",
            "--generate-pdf-document-outline",
            "--virtual-time-budget=120000",  # Lets MathJax finish first.
            f"--print-to-pdf={pdf.resolve()}",
            page.resolve().as_uri(),
        ]
        done = subprocess.run(command, capture_output=True, text=True)
    if not pdf.exists():
        raise UserError(f"Chromium could not write {pdf}:\n{done.stderr[-1000:]}")
