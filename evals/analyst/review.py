"""A review of 25 sections. It has no summary, and its four serious findings are spread through it."""

import random
from pathlib import Path

from evals.analyst.files import COMPANY, Section, save

AREAS = [
    "Governance",
    "Demand planning",
    "Sourcing",
    "Tendering",
    "Supplier onboarding",
    "Purchase orders",
    "Goods receipt",
    "Cold storage",
    "Stock counts",
    "Transport",
    "Packaging",
    "Ingredients",
    "Laboratory testing",
    "Maintenance",
    "Energy",
    "Agency labour",
    "Site security",
    "Waste",
    "Information systems",
    "Invoice matching",
    "Payments",
    "Expense cards",
    "Training",
    "Business continuity",
    "Management reporting",
]
SERIOUS = {
    "Supplier onboarding": "Bank details of 17 suppliers were changed unchecked, and £38,400 was lost to fraud.",
    "Ingredients": "A single mill provides 82% of all flour, and no second source has been approved.",
    "Invoice matching": "Duplicate invoices worth £61,250 were paid, of which only £22,000 has been recovered.",
    "Business continuity": "The recovery plan has not been tested since 2022, and names a depot that has closed.",
}
MINOR = [
    "A few forms were filed late, with no effect on cost.",
    "The written procedure still uses old job titles.",
    "Two sites keep their logs in different layouts.",
    "Some approvals were given by email, and copied to the system afterwards.",
]
BACKGROUND = [
    "The team responsible for {area} has {few} members, and reports to the operations board every month.",
    "We held {few} interviews about {area}, and walked through the process from start to finish at each site.",
    "A sample of {many} records was drawn from the twelve months to March, and traced to the supporting papers.",
    "Volumes rose by {few}% over the year, mostly in the weeks before the winter peak.",
    "The procedure for {area} was last revised {few} months ago, and is available to all staff on the intranet.",
    "Managers follow {few} indicators, which we recalculated from the underlying data.",
    "Staff described the handover between shifts as orderly, and our observation agreed with that account.",
    "We compared practice across the sites, and discussed each difference with the manager concerned.",
    "Of the {many} actions left by earlier reviews of {area}, all had been closed by the time of our visit.",
]


def write(folder: Path, chance: random.Random) -> None:
    sections = []
    for number, area in enumerate(AREAS, 1):
        sentences = []
        for sentence in chance.sample(BACKGROUND, 8):
            sentences.append(sentence.format(area=area.lower(), few=chance.randint(3, 12), many=chance.randint(20, 90)))
        if area in SERIOUS:
            finding = f"{SERIOUS[area]} We rate this high risk, and ask for action within three months."
        else:
            finding = f"{chance.choice(MINOR)} We rate this low risk."
        sections.append(Section(f"{number}. {area}", [" ".join(sentences[:4]), " ".join(sentences[4:]), finding]))
    opening = [f"{COMPANY}, Internal Audit. Dated 15 May 2026."]
    save(folder / "supply-chain-review-2026.docx", "Supply Chain Review 2026", opening, sections)
