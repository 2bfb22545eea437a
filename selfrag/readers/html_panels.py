"""Tabs and accordions. A closed one is only a click away, so it is read, under the words that open it."""

import re

from lxml.html import HtmlElement

from selfrag.readers.html_text import BLOCK_TAGS, HEADING_TAGS, flat, is_hidden
from selfrag.text.clean import squeeze

PANEL_TITLE = "data-selfrag-panel"  # marks a panel, and holds its title unless a heading or a question gives that

_TARGETS = {"aria-controls", "data-bs-target", "data-target", "data-tab", "data-tabs-target", "href", "onclick"}
_ID = re.compile(r"[\w:-]+")
_QUOTED_ID = re.compile(r"""['"]#?([\w:-]+)['"]""")  # in onclick="show('prices')"
_FOLDING_CLASS = re.compile(
    r"(?i)accordion|collaps|toggle|spoiler|expand|faq|answer|question|(?<![a-z])(?:tabs?|tabcontent|tabbed)(?![a-z])"
)
_CLICKABLE = "descendant-or-self::*[self::button or self::label or @onclick or @aria-expanded or @role='button']"
_DIALOG_CLASS = re.compile(r"(?i)modal|dropdown|popup|menu")
_MAX_TITLE = 120


def open_panels(content: HtmlElement) -> None:
    """Mark each panel, and move the words of its tab or button onto it."""
    controls = _controls_by_target(content)
    for element in list(content.iterdescendants(*BLOCK_TAGS)):
        if element.tag == "details":
            _mark(element, element.find("summary"))
        elif element.attrib and not _DIALOG_CLASS.search(element.get("class", "")):
            control = controls.get(element.get("id", ""))
            if _is_panel(element, control):
                _mark(element, _control_before(element) if control is None else control)


def _controls_by_target(content: HtmlElement) -> dict[str, HtmlElement]:
    """The element that opens each other one, by the id of that other."""
    controls: dict[str, HtmlElement] = {}
    tabs = {tab.get("id"): tab for tab in content.xpath(".//*[@id][self::button or @role='tab']")}
    for panel in content.xpath(".//*[@aria-labelledby][@role='tabpanel' or @role='region']"):
        tab_id = panel.get("aria-labelledby")
        if tab_id in tabs:
            panel.set("id", panel.get("id") or f"panel of {tab_id}")
            controls[panel.get("id")] = tabs[tab_id]
    for control in content.iterdescendants():
        for name in _TARGETS.intersection(control.attrib):
            if name == "href" and not control.get(name).startswith("#"):
                continue
            for target in (_QUOTED_ID if name == "onclick" else _ID).findall(control.get(name, "")):
                controls.setdefault(target, control)
    return controls


def _is_panel(element: HtmlElement, control: HtmlElement | None) -> bool:
    if element.get("role") == "tabpanel" or element.get("hidden") == "until-found":
        return True
    if control is not None:  # a plain link also points to a section that is always shown
        is_plain_link = control.tag == "a" and not set(control.attrib) & {"aria-controls", "onclick", "role"}
        return is_hidden(element) or not is_plain_link or _folds(element)
    if not is_hidden(element):
        return False
    has_control = _control_before(element) is not None
    return has_control or element.get("role") == "region" or _folds(element) or _folds(element.getparent())


def _folds(element: HtmlElement) -> bool:
    return bool(_FOLDING_CLASS.search(element.get("class", "")))


def _control_before(panel: HtmlElement) -> HtmlElement | None:
    """What stands just before a panel, if it can be clicked or is named for that, as "accordion-header" is."""
    before = panel.getprevious()
    if before is None or is_hidden(before) or before.get("role") == "tablist" or before.get(PANEL_TITLE) is not None:
        return None
    clickable = before.xpath(_CLICKABLE)
    if len(clickable) > 1 or len(flat(before)) > 2 * _MAX_TITLE or before.tag in ("ul", "nav"):
        return None
    return before if clickable or _folds(before) else None


def _mark(panel: HtmlElement, control: HtmlElement | None) -> None:
    """A heading stays where it is, and so does a question, which is kept with its answer anyway."""
    panel.set(PANEL_TITLE, panel.get("aria-label", ""))
    if control is None:
        return
    title = squeeze(flat(control))
    is_heading = any(each.tag in {*HEADING_TAGS, "dt"} for each in [*control.iter(), *control.iterancestors()])
    if is_heading or title.endswith("?") or len(title) > _MAX_TITLE:
        for button in control.iter("button"):
            button.set("aria-expanded", "true")
    else:
        panel.set(PANEL_TITLE, title)
        control.tag = "template"
