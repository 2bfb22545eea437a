"""The rules of a page's own style sheets that change what its text means: those that strike it out or hide it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import tinycss2
from cssselect2 import ElementWrapper, Matcher, SelectorError, compile_selector_list
from lxml.html import HtmlElement

_TAG_ALONE = (0, 0, 1)  # the specificity of a selector such as "div"


class _Rule(NamedTuple):
    selectors: list[Any]  # as tokens
    decoration: str
    display: str
    is_conditional: bool  # it holds only for print, or for some sizes of screen


class _Match(NamedTuple):
    specificity: tuple[int, int, int]
    rule: _Rule


def apply_style_sheets(root: HtmlElement, shared_sheets: str = "") -> None:
    """Write "line-through" and "display:none" into the `style` of the elements that the sheets give them to.

    `shared_sheets` is the CSS that comes with the page, as a book's does with its chapters.
    """
    own_sheets = [sheet.text or "" for sheet in root.iter("style") if sheet.get("media") != "print"]
    css = "\n".join([shared_sheets, *own_sheets])
    if "line-through" not in css and "none" not in css:
        return
    rules = list(_rules(tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True), False))
    if not any(rule.display == "none" or "line-through" in rule.decoration for rule in rules):
        return
    matcher = _matcher(rules)
    for wrapper in ElementWrapper.from_html_root(root).iter_subtree():
        matches = [_Match(specificity, rule) for specificity, _, _, rule in matcher.match(wrapper)]
        if matches:
            _apply(matches, wrapper.etree_element)


def _rules(parsed: list[Any], is_conditional: bool) -> Iterator[_Rule]:
    """Those that set a decoration or a display."""
    for rule in parsed:
        if rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "supports", "layer"):
            holds = rule.lower_at_keyword != "media" or tinycss2.serialize(rule.prelude).strip() in ("screen", "all")
            yield from _rules(tinycss2.parse_rule_list(rule.content), is_conditional or not holds)
        elif rule.type == "qualified-rule":
            settings = {}
            for each in tinycss2.parse_blocks_contents(rule.content):
                if each.type == "declaration":
                    settings[each.lower_name] = tinycss2.serialize(each.value).strip().lower()
            decoration = settings.get("text-decoration-line") or settings.get("text-decoration", "")
            if decoration or "display" in settings:
                yield _Rule(rule.prelude, decoration, settings.get("display", ""), is_conditional)


def _matcher(rules: list[_Rule]) -> Any:
    """A selector that only a browser understands matches nothing, and so does one such as `p::after`."""
    matcher = Matcher()
    for rule in rules:
        with suppress(SelectorError):
            for selector in compile_selector_list(rule.selectors):
                if not selector.pseudo_element:
                    matcher.add_selector(selector, rule)
    return matcher


def _apply(matches: list[_Match], element: HtmlElement) -> None:
    """The last match is the strongest. An element is hidden only if no rule of its own shows it on any screen."""
    style = element.get("style", "")
    always = [match.rule for match in matches if not match.rule.is_conditional]
    decorations = [rule.decoration for rule in always if rule.decoration]
    if decorations and "line-through" in decorations[-1] and "text-decoration" not in style:
        element.set("style", f"{style};text-decoration:line-through")
    may_be_shown = any(each.rule.display not in ("", "none") and each.specificity > _TAG_ALONE for each in matches)
    if any(rule.display == "none" for rule in always) and not may_be_shown and "display" not in style:
        element.set("style", f"{style};display:none")
