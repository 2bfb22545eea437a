"""What a chat model is shown: passages in their tags, and the other parts of a prompt."""

from collections.abc import Sequence
from datetime import date

from selfrag import prompts
from selfrag.models.chat.client import Messages
from selfrag.plan import describe_reading
from selfrag.prompts import as_data, tag
from selfrag.records import Passage, describe_part, is_whole, parts_of, short_source
from selfrag.roles import Inquiry, Rejection
from selfrag.text.clean import shorten

_SORT_THE_DOCUMENTS = (
    "Each document was read for this question. Give each that meets it a sentence of its own, and do not count them. "
    'Add "matching" and "not_matching" to your reply: one passage id for each document that does, and for each that '
    "does not or is of another kind. Leave out one of which the passages do not tell."
)
_MOST_LANGUAGES = 6  # a plan has no more readings


def with_parts_in_order(passages: dict[int, Passage]) -> dict[int, Passage]:
    """The parts of one table, list or document stand together and in its order, where the best of them stood."""
    numbers, every = list(passages), list(passages.values())
    ordered: dict[int, Passage] = {}
    for number, passage in passages.items():
        if "part" in passage and number not in ordered:
            ordered |= {numbers[every.index(part)]: part for part in parts_of(passage, every)}
        ordered[number] = passage
    return ordered


def tagged(number: int, passage: Passage, shown: Sequence[Passage]) -> str:
    section, title = passage["section"] or "", passage.get("title") or ""
    return tag(
        "passage",
        passage["text"],
        id=number,
        source=short_source(passage),
        title="" if title in section else title,
        date=passage.get("date"),
        version=passage.get("version"),
        later_than=passage.get("later_than"),
        page=passage["page"],
        section=section,
        part="" if is_whole(parts_of(passage, shown)) else f"only {describe_part(passage)}",
    )


def render(name: str, inquiry: Inquiry, values: dict[str, str]) -> Messages:
    """Only the router and the writer see `system_prompt`, so it cannot switch a check off."""
    template, style = inquiry.options.prompts.get(name) or prompts.built_in(name), inquiry.options.system_prompt
    style = f"For tone and language: {style}" if style else ""
    if style and name in ("route", "generate") and "{style}" not in template:
        template = "{style}\n" + template
    known = {"today": date.today().isoformat(), "question": as_data(inquiry.question), "style": style}
    can_plan = inquiry.glimpse and inquiry.round <= 1  # no reading follows round 2
    known |= {"coverage": coverage(inquiry), "read": prompts.built_in("readings").strip() if can_plan else ""}
    return prompts.render(template, known | values)


def what_there_is(inquiry: Inquiry) -> str:
    """For the router: the files that the question seems to be about, what else there is, and the tables."""
    if not inquiry.glimpse:
        return ""
    found = "; ".join(inquiry.glimpse["documents"])
    others = [name for name in inquiry.files if name not in found]
    lines = [f"A first search finds: {found}"]
    for label, names in (
        ("Others include", others),
        ("Folders include", inquiry.folders),
        ("Languages", inquiry.languages[:_MOST_LANGUAGES]),
    ):
        if names:
            lines.append(f"{label}: {'; '.join(names)}")
    return "\n".join([tag("files", "\n".join(lines)), _tables(inquiry)]).strip()


def tried(inquiry: Inquiry) -> str:
    """For the relevance judge: what has been read, unless that is only a search; and the tables for a next plan."""
    lines = [*inquiry.queries, *map(describe_reading, inquiry.reads), *inquiry.failures]
    parts = [coverage(inquiry)]
    if any(line != inquiry.question for line in lines):
        parts.append(tag("tried", "\n".join(lines)))
    if inquiry.round == 1:
        parts.append(_tables(inquiry))
    return "\n".join(filter(None, parts))


def coverage(inquiry: Inquiry, cited: Sequence[Passage] = (), passages: Sequence[Passage] = ()) -> str:
    """How much was read, of how much. A judge who is shown no passages is told of the `cited` ones' tables too."""
    lines = list(inquiry.coverage)
    for passage in cited:
        if not is_whole(parts_of(passage, passages)):
            lines.append(f"Of {short_source(passage)}, only {describe_part(passage)} were read.")
    return tag("coverage", "\n".join(dict.fromkeys(lines))) if lines else ""


def reads_each_document(inquiry: Inquiry) -> bool:
    return any(reading["kind"] == "each" for reading in inquiry.reads)


def _tables(inquiry: Inquiry) -> str:
    return tag("tables", "\n".join(inquiry.glimpse["tables"])) if inquiry.glimpse and inquiry.glimpse["tables"] else ""


def feedback(inquiry: Inquiry, rejected: Sequence[Rejection]) -> str:
    parts = []
    if inquiry.continuing and inquiry.history:
        parts += [f"The user now says this of your last answer:\n{tag('message', inquiry.asked)}"]
        parts += [tag("answer", shorten(inquiry.history[-1]["content"], 600))]
    if reads_each_document(inquiry):
        parts += [_SORT_THE_DOCUMENTS]
    if inquiry.conflicting:
        parts += ["Some of these passages disagree."]
    if rejected:
        parts += ["These sentences of your last draft failed their check. Write the answer anew; correct or omit them."]
        parts += [tag("rejected", shorten(each["text"], 300), why=shorten(each["reason"], 150)) for each in rejected]
    return "\n".join(parts)
