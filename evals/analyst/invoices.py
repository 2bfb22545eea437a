"""A sheet of 600 invoices, with a total row and four amounts that are not numbers, and a sheet of cost centres."""

import csv
import random
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import openpyxl

from evals.analyst.contracts import SIGNED

DIVISIONS = {
    "CC-110": "Bakery",
    "CC-120": "Bakery",
    "CC-210": "Chilled",
    "CC-220": "Chilled",
    "CC-310": "Distribution",
    "CC-900": "Head Office",
}
NOT_NUMBERS = {57: "TBC", 203: "n/a", 388: "see credit note", 541: "TBC"}


@dataclass(frozen=True)
class Invoice:
    number: str
    day: date
    supplier: str
    cost_centre: str
    status: str
    amount: float | None


def total(invoices: list[Invoice]) -> float:
    return round(sum(invoice.amount for invoice in invoices if invoice.amount is not None), 2)


def write(folder: Path, chance: random.Random) -> list[Invoice]:
    folder.mkdir(parents=True, exist_ok=True)
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Invoices 2025"
    sheet.append(["Invoice No", "Date", "Supplier", "Cost Centre", "Status", "Amount (GBP)"])
    invoices = []
    for row in range(600):
        invoice = Invoice(
            number=f"INV-{25001 + row}",
            day=date(2025, 2, 1) + timedelta(days=row * 333 // 600),
            supplier=chance.choice(SIGNED).supplier,
            cost_centre=chance.choice(list(DIVISIONS)),
            status=chance.choices(["Paid", "Open", "Disputed"], weights=[80, 13, 7])[0],
            amount=None if row in NOT_NUMBERS else round(chance.lognormvariate(8, 0.9), 2),
        )
        invoices.append(invoice)
        amount = NOT_NUMBERS.get(row, invoice.amount)
        sheet.append([invoice.number, invoice.day, invoice.supplier, invoice.cost_centre, invoice.status, amount])
    sheet.append(["Total", None, None, None, None, total(invoices)])
    book.save(folder / "invoices-2025.xlsx")

    with (folder / "cost-centres.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("Code", "Division"), *DIVISIONS.items()])
    return invoices
