"""Thirteen supplier contracts in three styles, and five later papers that change them."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from evals.analyst.files import COMPANY, Section, save, spelt

WORDS = {14: "fourteen", 30: "thirty", 45: "forty-five", 60: "sixty", 90: "ninety", 120: "one hundred and twenty"}
ENGLAND = "England and Wales"


@dataclass(frozen=True)
class Contract:
    supplier: str
    service: str
    start: date
    end: date
    notice_days: int
    payment_days: int
    cap: int
    law: str
    renews: bool
    has_audit_right: bool

    @property
    def name(self) -> str:
        return self.supplier.split()[0]


# fmt: off
SIGNED = [
    Contract("Aldervane Logistics Ltd", "chilled haulage", date(2024, 3, 1), date(2027, 8, 31),
             90, 30, 750_000, ENGLAND, True, True),
    Contract("Brackwold Packaging Ltd", "cartons and trays", date(2023, 7, 1), date(2027, 6, 30),
             30, 45, 400_000, ENGLAND, False, True),
    Contract("Corvessa Cloud BV", "application hosting", date(2024, 1, 15), date(2028, 1, 14),
             120, 30, 1_200_000, "the Netherlands", True, True),
    Contract("Dunmarrow Cleaning Ltd", "factory cleaning", date(2024, 5, 1), date(2027, 4, 30),
             30, 14, 150_000, "Scotland", True, False),
    Contract("Eskerlin Energy plc", "electricity supply", date(2023, 10, 1), date(2028, 9, 30),
             90, 14, 2_000_000, ENGLAND, False, False),
    Contract("Fennoway Security Ltd", "site guarding", date(2024, 9, 1), date(2027, 11, 30),
             60, 30, 500_000, ENGLAND, True, True),
    Contract("Glenthorn Laboratories Ltd", "food testing", date(2023, 4, 1), date(2027, 3, 31),
             45, 60, 300_000, "Scotland", False, True),
    Contract("Hollisby Staffing Ltd", "temporary labour", date(2025, 1, 6), date(2028, 1, 5),
             14, 30, 250_000, ENGLAND, False, True),
    Contract("Ivarstone Engineering Ltd", "line maintenance", date(2023, 11, 1), date(2027, 10, 31),
             120, 45, 900_000, ENGLAND, True, False),
    Contract("Jessamere Ingredients DAC", "flour and starch", date(2024, 2, 1), date(2029, 1, 31),
             90, 60, 1_500_000, "Ireland", False, True),
    Contract("Kestrawick Waste Ltd", "waste collection", date(2024, 6, 1), date(2027, 5, 31),
             60, 30, 200_000, ENGLAND, True, False),
    Contract("Lorrimund Telecom Ltd", "network links", date(2025, 2, 1), date(2028, 7, 31),
             45, 30, 350_000, ENGLAND, False, True),
    Contract("Marlowick Pallets Ltd", "pallet hire", date(2024, 8, 1), date(2027, 7, 31),
             90, 45, 180_000, "Scotland", False, True),
]
# fmt: on


@dataclass(frozen=True)
class Amendment:
    file: str
    name: str
    title: str
    day: date
    text: str
    changes: dict


AMENDMENTS = [
    Amendment(
        "amendments/amendment-2025-014.md",
        "Aldervane",
        "Amendment No. 1",
        date(2025, 6, 12),
        "In clause 12.2, 'ninety' is replaced by 'forty-five'.",
        {"notice_days": 45},
    ),
    Amendment(
        "amendments/side-letter-sept-2025.txt",
        "Brackwold",
        "Side letter",
        date(2025, 9, 3),
        "In return for the volumes now forecast, neither of us will end the agreement without cause on less than "
        "ninety days' written warning, whatever clause 12.2 says.",
        {"notice_days": 90},
    ),
    Amendment(
        "amendments/deed-of-variation-031.docx",
        "Corvessa",
        "Deed of Variation",
        date(2025, 11, 20),
        "The sum stated in clause 10.2 is deleted and '£2,500,000' is inserted in its place.",
        {"cap": 2_500_000},
    ),
    Amendment(
        "jessamere-amendment-1.md",
        "Jessamere",
        "First Amendment",
        date(2026, 2, 9),
        "Invoices are from now on payable within thirty days of receipt, and clause 5.2 is to be read accordingly.",
        {"payment_days": 30},
    ),
    Amendment(
        "amendments/variation-2026-007.txt",
        "Ivarstone",
        "Variation Agreement",
        date(2026, 4, 27),
        "In clause 12.2, for 'one hundred and twenty' substitute 'thirty'. In clause 2.1, for '31 October 2027' "
        "substitute '30 April 2028'.",
        {"notice_days": 30, "end": date(2028, 4, 30)},
    ),
]

TITLES = ["Master Services Agreement", "Supply Agreement", "Framework Contract"]
NOTICE = [
    "Either party may terminate this Agreement for convenience by giving {days} days' written notice.",
    "A party that wishes to bring this Agreement to an end without cause must tell the other in writing at least "
    "{days} days beforehand.",
    "Without giving any reason, either side may withdraw from this Agreement on the expiry of {days} days from its "
    "letter saying so.",
]
PAYMENT = [
    "The Customer shall pay each undisputed invoice within {days} days of receipt.",
    "Sums properly invoiced fall due {days} days after the invoice arrives.",
    "Settlement is to be made no later than {days} days from receipt of a valid invoice.",
]
CAP = [
    "Subject to clause 10.1, the Supplier's total liability shall not exceed £{cap:,}.",
    "Save as clause 10.1 provides, the most that the Customer may recover under this Agreement is £{cap:,}.",
    "All other claims against the Supplier are limited, in aggregate, to £{cap:,}.",
]
RENEWAL = [
    "It then renews automatically for twelve months at a time, unless a party objects in writing at least ninety "
    "days before the Expiry Date.",
    "It rolls over for a further year unless either party opts out in writing sixty days or more before the Expiry "
    "Date.",
    "Unless a party declines in writing at least seventy-five days before the Expiry Date, it continues from year to "
    "year.",
]


def service_credit(contract: Contract) -> int:
    """The percentage of a month's charges that Schedule 3 gives back."""
    return 2 + SIGNED.index(contract)


def in_force() -> dict[str, Contract]:
    """Each contract as its amendments leave it, by the first word of the supplier's name."""
    contracts = {contract.name: contract for contract in SIGNED}
    for amendment in AMENDMENTS:
        contracts[amendment.name] = replace(contracts[amendment.name], **amendment.changes)
    return contracts


def renewal_deadline(contract: Contract) -> date:
    days_by_style = [90, 60, 75]
    return contract.end - timedelta(days=days_by_style[_style(contract)])


def write(folder: Path, chance: random.Random) -> None:
    for number, contract in enumerate(SIGNED):
        extension = [".md", ".docx", ".md", ".txt"][number % 4]
        opening = [
            f"Reference {_reference(contract)}. Dated {spelt(contract.start)}.",
            f'This Agreement is made between {COMPANY} (the "Customer") and {contract.supplier} (the "Supplier").',
        ]
        sections = _clauses(contract, chance) + _schedules(contract, chance)
        save(folder / f"{contract.name.lower()}{extension}", TITLES[_style(contract)], opening, sections)

    signed = {contract.name: contract for contract in SIGNED}
    for amendment in AMENDMENTS:
        contract = signed[amendment.name]
        opening = [
            f"Dated {spelt(amendment.day)}.",
            f"{COMPANY} and {contract.supplier} are parties to a {TITLES[_style(contract)]} dated "
            f"{spelt(contract.start)} (reference {_reference(contract)}), and now agree as follows.",
        ]
        sections = [
            Section("1. Changes", [amendment.text]),
            Section("2. Effect", ["This takes effect on the date above. All other terms stand as they are."]),
        ]
        save(folder / amendment.file, amendment.title, opening, sections)


def _style(contract: Contract) -> int:
    return [each.supplier for each in SIGNED].index(contract.supplier) % len(TITLES)


def _reference(contract: Contract) -> str:
    return f"HF-{contract.start.year}-{101 + SIGNED.index(contract)}"


def _clauses(contract: Contract, chance: random.Random) -> list[Section]:
    style = _style(contract)
    records = ["The Supplier shall keep full records of the Services for six years."]
    if contract.has_audit_right:
        records.append(
            [
                "The Customer may audit those records once a year on ten days' notice.",
                "The Supplier shall let the Customer or its accountants inspect its books and premises on request.",
                "The Customer has the right to examine and copy those records during working hours.",
            ][style]
        )
    clauses = {
        "Definitions": [
            '"Services" means what Schedule 1 describes, and "Charges" the sums in Schedule 2.',
            "A reference to days is to calendar days. The Schedules form part of this Agreement.",
        ],
        ["Term", "Duration", "Commencement and expiry"][style]: [
            f'This Agreement runs from {spelt(contract.start)} until {spelt(contract.end)} (the "Expiry Date").',
            RENEWAL[style] if contract.renews else "Any extension needs a new agreement signed by both parties.",
        ],
        "The Services": [
            f"The Supplier shall provide {contract.service} with reasonable skill and care, and lawfully.",
            "The Supplier shall not subcontract without the Customer's written consent.",
        ],
        "Performance": [
            "The Supplier shall meet the service level, and report on it each month.",
            "If it does not, the Customer is entitled to the remedy set out in Schedule 3.",
        ],
        ["Charges and payment", "Price", "Invoicing"][style]: [
            "The Supplier shall invoice monthly in arrears, quoting a purchase order number.",
            PAYMENT[style].format(days=WORDS[contract.payment_days]),
            f"Late sums bear interest at {chance.randint(2, 5)}% a year above base rate.",
            f"The Supplier may propose new Charges once a year, on {chance.choice([30, 60, 90])} days' notice.",
        ],
        "Records": records,
        "Confidentiality": [
            "Each party shall keep the other's confidential information secret, and use it only for this Agreement.",
            f"This duty lasts for {chance.randint(2, 6)} years after termination.",
        ],
        "Data protection": [
            "The Supplier shall process personal data only on the Customer's instructions.",
            f"It shall give notice of any breach of security within {chance.choice([24, 48, 72])} hours.",
        ],
        "Insurance": [
            f"The Supplier shall hold public liability insurance of at least £{chance.choice([2, 5, 10])},000,000.",
            "It shall give thirty days' notice before that cover is cancelled or reduced.",
        ],
        ["Limitation of liability", "Liability", "Recoverable loss"][style]: [
            "Nothing limits liability for death, personal injury or fraud.",
            CAP[style].format(cap=contract.cap),
        ],
        "Force majeure": [
            "Neither party is liable for a delay caused by events beyond its reasonable control.",
            "The party affected shall give notice within seven days, and do what it can to resume.",
        ],
        ["Termination", "Ending this Agreement", "Exit"][style]: [
            "Either party may terminate at once if the other is insolvent, or has not remedied a material breach "
            "within twenty-eight days of being asked to.",
            NOTICE[style].format(days=WORDS[contract.notice_days]),
            "On termination the Supplier shall return the Customer's property. Clauses 7 and 10 survive.",
        ],
        "Notices": ["A notice must be in writing, and is deemed received two days after it is posted."],
        "General": [
            "No variation is effective unless it is in writing and signed by both parties.",
            f"This Agreement is governed by the law of {contract.law}.",
        ],
    }
    sections = []
    for number, (heading, terms) in enumerate(clauses.items(), 1):
        numbered = [f"{number}.{part} {term}" for part, term in enumerate(terms, 1)]
        sections.append(Section(f"{number}. {heading}", numbered))
    return sections


def _schedules(contract: Contract, chance: random.Random) -> list[Section]:
    services = (
        f"The Supplier provides {contract.service} for each of the Customer's sites, as ordered from time to time."
    )
    charges = f"The standing charge is £{chance.randrange(1000, 9000, 50):,} a month, with orders priced as quoted."
    remedy = (
        f"For each month in which fewer than {chance.choice([95, 97, 98])}% of orders are met on time, "
        f"{service_credit(contract)}% of that month's Charges is credited against the next invoice."
    )
    return [Section("Schedule 1", [services]), Section("Schedule 2", [charges]), Section("Schedule 3", [remedy])]
