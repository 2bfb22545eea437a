"""An invitation (iCalendar): what, when and where."""

import datetime as dt
import re
from typing import Any

from icalendar import Calendar

from selfrag.readers.outline import Outline
from selfrag.readers.plain import read_text

_PADDING = re.compile(r"(?<! ) +(?=\n[^ \t]|\s*\Z)")  # at the end of a line that is not folded
_PERIODS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_DAYS = {
    **{"MO": "Monday", "TU": "Tuesday", "WE": "Wednesday", "TH": "Thursday", "FR": "Friday"},
    **{"SA": "Saturday", "SU": "Sunday"},
}


def add_calendar(text: str, outline: Outline, *, with_descriptions: bool = True) -> None:
    """Add a line for each fact of each event, which names the event: "Location of Rehearsal: The Orangery."."""
    for calendar in Calendar.from_ical(_PADDING.sub("", text), multiple=True):
        for event in calendar.walk("VEVENT"):
            name = str(event.get("SUMMARY") or "the event")
            if calendar.get("METHOD") == "CANCEL" or event.get("STATUS") == "CANCELLED":
                name += " (cancelled)"
            facts = {
                "Date and time": _when(event),
                "Location": str(event.get("LOCATION") or ""),
                "Organiser": _people(event.get("ORGANIZER")),
                "Attendees": _people(event.get("ATTENDEE")),
            }
            for label, fact in facts.items():
                if fact:
                    outline.prose(f"{label} of {name}: {fact.removesuffix('.')}.")
            if with_descriptions:
                read_text(str(event.get("DESCRIPTION") or ""), outline)


def _when(event: Any) -> str:
    """As in "Thursday 6 March 2025, 17:00 to 18:30 (UTC), repeated every week"."""
    if "DTSTART" not in event:
        return ""
    start = event.decoded("DTSTART")
    end = event.decoded("DTEND") if "DTEND" in event else start + event.decoded("DURATION", dt.timedelta())
    if not isinstance(start, dt.datetime):
        last_day = end - dt.timedelta(days=1)  # whole days end on the morning after
        text = f"{_day(start)} to {_day(last_day)}" if _is_after(last_day, start) else _day(start)
        return text + _repeats(event.get("RRULE"))
    text = f"{_day(start)}, {start:%H:%M}"
    if isinstance(end, dt.datetime) and end != start:
        end = end.astimezone(start.tzinfo) if start.tzinfo else end
        text += f" to {_day(end)}, {end:%H:%M}" if _is_after(end, start) else f" to {end:%H:%M}"
    zone = event["DTSTART"].params.get("TZID") or start.tzname()
    return (f"{text} ({zone})" if zone else text) + _repeats(event.get("RRULE"))


def _is_after(day: dt.date, other: dt.date) -> bool:
    return day.toordinal() > other.toordinal()


def _day(day: dt.date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _repeats(rule: Any) -> str:
    """As in ", repeated every 2 weeks on Monday until Monday 2 June 2025"."""
    if not isinstance(rule, dict):
        return ""
    period, interval = _PERIODS.get(rule["FREQ"][0], "period"), rule.get("INTERVAL", [1])[0]
    text = f", repeated every {period}" if interval == 1 else f", repeated every {interval} {period}s"
    days = rule.get("BYDAY", [])
    if days and "BYSETPOS" not in rule and all(day in _DAYS for day in days):  # not "2TU", the second Tuesday
        text += " on " + ", ".join(_DAYS[day] for day in days)
    if "UNTIL" in rule:
        text += f" until {_day(rule['UNTIL'][0])}"
    if "COUNT" in rule:
        text += f", {rule['COUNT'][0]} times"
    return text


def _people(addresses: Any) -> str:
    if not isinstance(addresses, list):
        addresses = [addresses] if addresses else []
    return ", ".join(each.params.get("CN") or each.rpartition(":")[2] for each in addresses)
