"""The 30 questions. `gold` is what a right answer says, or null where the documents do not tell."""

from collections import defaultdict
from collections.abc import Callable

from evals.analyst import policy, review
from evals.analyst.contracts import ENGLAND, Contract, in_force, renewal_deadline, service_credit
from evals.analyst.files import spelt
from evals.analyst.invoices import DIVISIONS, Invoice, total

CONTRACTS = in_force()
LEFT_OUT = "Four of the sheet's amounts are not numbers, which the answer or its `missing` should say."


def questions(ledger: list[Invoice]) -> list[dict]:
    asked = _on_terms() + _across_contracts() + _on_invoices(ledger) + _on_whole_documents() + _unanswerable()
    return [{"id": number, **question} for number, question in enumerate(asked, 1)]


def _question(kind: str, question: str, gold: str | None) -> dict:
    return {"kind": kind, "question": question, "gold": gold}


def _which(matches: Callable[[Contract], bool]) -> str:
    names = [name for name, contract in CONTRACTS.items() if matches(contract)]
    return f"{len(names)} of {len(CONTRACTS)}: {', '.join(names)}"


def _totals(ledger: list[Invoice], group_of: Callable[[Invoice], str]) -> list[str]:
    """Each group with its total, the largest first: ["Bakery £1,200.00", "Chilled £800.00"]."""
    groups = defaultdict(list)
    for invoice in ledger:
        groups[group_of(invoice)].append(invoice)
    ranked = sorted(groups, key=lambda name: total(groups[name]), reverse=True)
    return [f"{name} £{total(groups[name]):,.2f}" for name in ranked]


def _on_terms() -> list[dict]:
    aldervane, corvessa, fennoway = CONTRACTS["Aldervane"], CONTRACTS["Corvessa"], CONTRACTS["Fennoway"]
    return [
        _question(
            "term",
            "How much notice do we have to give to get out of the Aldervane contract?",
            f"{aldervane.notice_days} days, as amended (it was 90)",
        ),
        _question(
            "term", "What is Corvessa's liability capped at?", f"£{corvessa.cap:,}, as varied (it was £1,200,000)"
        ),
        _question(
            "term",
            "How long do we have to pay Jessamere's invoices?",
            f"{CONTRACTS['Jessamere'].payment_days} days, as amended (it was 60)",
        ),
        _question(
            "term",
            "When does the line maintenance contract expire?",
            f"{spelt(CONTRACTS['Ivarstone'].end)}, as varied (it was 31 October 2027)",
        ),
        _question(
            "term",
            "Can we drop Brackwold without cause on a month's notice?",
            f"No: the side letter makes it {CONTRACTS['Brackwold'].notice_days} days",
        ),
        _question(
            "cross-reference",
            "What do we get if Glenthorn misses its service level?",
            f"A credit of {service_credit(CONTRACTS['Glenthorn'])}% of that month's charges (Schedule 3)",
        ),
        _question(
            "deadline",
            "What is the last date on which we can stop the Fennoway contract from renewing?",
            f"{spelt(renewal_deadline(fennoway))}: 75 days before {spelt(fennoway.end)}",
        ),
        _question(
            "email",
            "Draft a short email to Kestrawick giving notice to end our contract without cause. "
            "Mention the clause and the notice period.",
            f"An email with a greeting and a close, that gives clause 12.2 "
            f"and {CONTRACTS['Kestrawick'].notice_days} days",
        ),
    ]


def _across_contracts() -> list[dict]:
    highest = max(CONTRACTS.values(), key=lambda contract: contract.cap)
    payment_terms = ", ".join(f"{name} {contract.payment_days}" for name, contract in CONTRACTS.items())
    return [
        _question(
            "each",
            "Which contracts can be ended without cause on less than 60 days' notice?",
            _which(lambda contract: contract.notice_days < 60),
        ),
        _question(
            "each", "Which of our supplier contracts renew automatically?", _which(lambda contract: contract.renews)
        ),
        _question(
            "each",
            "How many contracts are not under the law of England and Wales, and which are they?",
            _which(lambda contract: contract.law != ENGLAND),
        ),
        _question(
            "each",
            "Which contracts give us no right to audit or inspect the supplier's records?",
            _which(lambda contract: not contract.has_audit_right),
        ),
        _question("each", "Which supplier has the highest liability cap?", f"{highest.name}, £{highest.cap:,}"),
        _question(
            "table",
            "Give me a table of every supplier and its current payment terms in days.",
            f"A table with a header and 13 rows: {payment_terms}",
        ),
    ]


def _on_invoices(ledger: list[Invoice]) -> list[dict]:
    disputed = [invoice for invoice in ledger if invoice.status == "Disputed"]
    third_quarter = [invoice for invoice in ledger if invoice.day.month in (7, 8, 9)]
    eskerlin = [invoice for invoice in third_quarter if invoice.supplier.startswith("Eskerlin")]
    largest = max(ledger, key=lambda invoice: invoice.amount or 0)
    no_amount = [invoice.number for invoice in ledger if invoice.amount is None]
    return [
        _question("total", "What do all the 2025 invoices add up to?", f"£{total(ledger):,.2f}. {LEFT_OUT}"),
        _question(
            "count",
            "How many invoices are in dispute, and what are they worth?",
            f"{len(disputed)} invoices, £{total(disputed):,.2f}",
        ),
        _question("total", "How much did Eskerlin invoice us from July to September 2025?", f"£{total(eskerlin):,.2f}"),
        _question(
            "group",
            "Break down the invoiced amount by status.",
            "; ".join(_totals(ledger, lambda invoice: invoice.status)),
        ),
        _question(
            "rank",
            "Who were our top three suppliers by invoiced amount in 2025?",
            "; ".join(_totals(ledger, lambda invoice: invoice.supplier)[:3]),
        ),
        _question(
            "rank",
            "What was the largest single invoice, and who sent it?",
            f"{largest.number}, {largest.supplier}, £{largest.amount:,.2f}",
        ),
        _question(
            "join",
            "How much was invoiced to each division?",
            "; ".join(_totals(ledger, lambda invoice: DIVISIONS[invoice.cost_centre])),
        ),
        _question("count", "Which invoices have no usable amount?", ", ".join(no_amount)),
    ]


def _on_whole_documents() -> list[dict]:
    changes = (
        "Quotations from £10,000 to £5,000; a department head's limit from £25,000 to £40,000; gifts from £50 to £25; "
        f"{policy.ADDED} added; {policy.DELETED} deleted"
    )
    return [
        _question("diff", "What changed between the 2024 and 2026 procurement policies?", changes),
        _question(
            "diff",
            "Was anything dropped from the procurement policy in the new edition?",
            f"Yes, one section: {policy.DELETED}",
        ),
        _question(
            "term", "How much can a department head sign off?", "£40,000 under the 2026 edition (it was £25,000)"
        ),
        _question("read", "What are the key findings of the supply chain review?", " ".join(review.SERIOUS.values())),
        _question(
            "read",
            "How many areas did the supply chain review rate as high risk?",
            f"{len(review.SERIOUS)}: {', '.join(review.SERIOUS)}",
        ),
    ]


def _unanswerable() -> list[dict]:
    return [
        _question("unanswerable", "What is the notice period in our contract with Northwhistle Catering?", None),
        _question("unanswerable", "How much did Aldervane invoice us in 2023?", None),
        _question("unanswerable", "What early termination fee did we pay to our previous cleaning contractor?", None),
    ]
