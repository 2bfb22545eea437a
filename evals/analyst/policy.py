"""Two editions of a policy. The second changes three sections, adds one, deletes one, and so renumbers others."""

from pathlib import Path

from evals.analyst.files import COMPANY, Section, save

FIRST = {
    "Purpose": "This policy sets out how the company buys goods and services, so that it gets value and acts fairly.",
    "Scope": "It applies to all staff and contractors at every site, whatever budget pays.",
    "Quotations": "Three written quotations are needed for any purchase above £10,000.",
    "Tenders": "A purchase above £100,000 goes to open tender, and is scored by at least three people.",
    "Emergency purchases": "When production is at risk, a site manager may spend up to £15,000 without approval, "
    "and must report it within two working days.",
    "Approval limits": "A department head may approve up to £25,000. Larger sums need the Finance Director.",
    "Purchase orders": "No work may start before a purchase order is issued. An invoice without one is returned.",
    "Gifts and hospitality": "Staff may accept a gift worth up to £50, and must enter it in the register.",
    "Conflicts of interest": "Anyone with an interest in a supplier declares it, and takes no part in the award.",
    "Supplier checks": "A new supplier's accounts, insurance and bank details are verified before the first order.",
    "Contract management": "Each contract has an owner, who meets the supplier every quarter.",
    "Records": "Purchasing records are kept for six years.",
    "Breaches": "A breach of this policy may lead to disciplinary action.",
}
CHANGED = {
    "Quotations": "Three written quotations are needed for any purchase above £5,000.",
    "Approval limits": "A department head may approve up to £40,000. Larger sums need the Finance Director.",
    "Gifts and hospitality": "Staff may accept a gift worth up to £25, and must enter it in the register.",
}
DELETED = "Emergency purchases"
ADDED = "Carbon reporting"
ADDED_TEXT = "A supplier that is paid more than £250,000 a year must report its emissions annually."


def write(folder: Path) -> None:
    second = {}
    for heading, text in FIRST.items():
        if heading == "Records":
            second[ADDED] = ADDED_TEXT
        if heading != DELETED:
            second[heading] = CHANGED.get(heading, text)

    for year, edition in [(2024, FIRST), (2026, second)]:
        sections = []
        for number, (heading, text) in enumerate(edition.items(), 1):
            sections.append(Section(f"{number}. {heading}", [text]))
        opening = [f"{COMPANY}. Effective 1 January {year}."]
        save(folder / f"procurement-policy-{year}.md", f"Procurement Policy ({year} edition)", opening, sections)
