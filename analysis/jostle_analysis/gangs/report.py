"""Writes all that a folder from `jostle gang` derives from its manifest and raw files."""

import json
from pathlib import Path
from typing import Any

from jostle_analysis.errors import InputError
from jostle_analysis.files import write_atomically
from jostle_analysis.gangs.account import Account
from jostle_analysis.gangs.case_study import account_of_study
from jostle_analysis.gangs.run import RECORD
from jostle_analysis.gangs.supervision import account_of_run
from jostle_analysis.pages import PAGE, render, saved_for_page
from jostle_analysis.result import GANG, MANIFEST, read_manifest
from jostle_analysis.tables import write_csv
from jostle_analysis.wording import number


def numbered_runs(folder: Path) -> list[Path]:
    """Of a file with no study: one for each time that it was run."""
    runs = (path for path in folder.glob("raw/*") if path.name.isdecimal())
    return sorted(runs, key=lambda path: int(path.name))


def read_account(folder: Path) -> Account:
    manifest = read_manifest(folder)
    try:
        if manifest[GANG]["study"]:
            account = account_of_study(folder, manifest[GANG], manifest["label"])
        elif runs := [run for run in numbered_runs(folder) if (run / RECORD).exists()]:
            account = account_of_run(runs[-1], manifest["label"])
        else:
            raise InputError(f"{folder} has no whole run; run jostle gang again")
    except (KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} lacks {error}; restore it, or run again") from None
    account.findings = {"label": manifest["label"]} | account.findings
    return account


def write_gang_report(folder: Path) -> Account:
    account = read_account(folder)
    for table in account.tables:
        write_csv(folder / f"{table.name}.csv", table.columns, table.rows)
    write_atomically(folder / "findings.json", json.dumps(account.findings, indent=2) + "\n")
    images = {
        name: saved_for_page(exhibit.figure, folder, name)
        for name, exhibit in account.exhibits.items()
    }
    values = {"account": account, "manifest": read_manifest(folder), "images": images}
    write_atomically(folder / PAGE, render("gang.html.j2", cell_in_words=cell_in_words, **values))
    return account


def cell_in_words(value: Any) -> str:
    if value is None:
        return "missing"
    return number(value) if isinstance(value, float) else str(value)
