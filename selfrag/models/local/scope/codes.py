"""A code or an identifier, which must stand in the passage as it is asked for: E-105 is not E-104."""

import re
from collections.abc import Sequence

from selfrag.models.local.scope.pin import Pin, all_text
from selfrag.records import Passage, short_source

CODE = re.compile(
    r"""(?<!\\)(?:
        --\w[\w-]+                                          # --dry-run
      | \b\w+_\w+                                           # max_size
      | \b[a-z]{2,}[A-Z]\w+                                 # maxSize
      | \b\d{5,}\b                                          # 10115
      | (?<=[Vv]ersion\ )\d+(?:\.\d+)+                      # 3.10, after "version"
      | \b[A-Z]\w+[A-Z][a-z]+[A-Z]\w+                       # MaxIdleTime, but not YouTube
      | (?<=[a-z]\.)[A-Z][a-z]+[A-Z]\w+                     # RawBase, after "io."
      | \b(?!(?i:fy|q[1-4]\b))[A-Za-z]{1,6}-?\d{2}[\w-]*    # E-105, but not FY23
      | \b[A-Za-z]{2,}\d(?!\d)\w*                           # IPv6
    )""",
    re.VERBOSE,
)
_LETTER_MEETS_DIGIT = re.compile(r"(?<=[A-Za-z])(?=\d)")
_DIGITS = re.compile(r"\d+")


class Code(Pin):
    def agrees(self, passage: Passage) -> bool:
        """Hyphens are optional (F21 is F-21), and so is a plural's s. A longer name that holds it is another thing."""
        code = self.choices[0]
        pattern = re.escape(code)
        if not code.startswith("-"):  # a flag's hyphens count
            pattern = pattern.replace(r"\-", "-?")
        pattern = _LETTER_MEETS_DIGIT.sub("-?", pattern)
        return bool(re.search(rf"(?i)(?<!\w){pattern}s?(?!\w|\.\d)", f"{all_text(passage)} {short_source(passage)}"))

    def others(self, passages: Sequence[Passage], nearest: int) -> set[str]:
        """Those that differ only in their digits: F-21 and F-28, for F-22."""
        code = self.choices[0]
        if not _DIGITS.search(code):
            return set()
        with_any_digits = r"\d+".join(map(re.escape, _DIGITS.split(code)))
        return set(re.findall(rf"\b{with_any_digits}\b", all_text(*passages[:nearest])))
