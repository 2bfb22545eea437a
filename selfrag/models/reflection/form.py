"""The paper's form: its prompt and its reflection tokens. Labelling, training and running all take it from here.

A whole example reads, with no breaks between the tokens:

    ### Instruction:
    How long is leave?

    ### Response:
    [Retrieval]<paragraph>Leave
    Leave is 25 days. Ask first.</paragraph>[Relevant]Leave is 25 days.[Fully supported][Utility:5]

This file needs only the standard library, so that `training/` runs where selfrag is not installed.
"""

import re

RETRIEVAL, NO_RETRIEVAL, CONTINUE = "[Retrieval]", "[No Retrieval]", "[Continue to Use Evidence]"
RELEVANT, IRRELEVANT = "[Relevant]", "[Irrelevant]"
FULL, PARTIAL, NO_SUPPORT = "[Fully supported]", "[Partially supported]", "[No support / Contradictory]"
OPENING, CLOSING = "<paragraph>", "</paragraph>"

RETRIEVAL_TOKENS = (RETRIEVAL, NO_RETRIEVAL, CONTINUE)
RELEVANCE_TOKENS = (RELEVANT, IRRELEVANT)
SUPPORT_TOKENS = (FULL, PARTIAL, NO_SUPPORT)
UTILITY_TOKENS = tuple(f"[Utility:{score}]" for score in range(1, 6))
TOKENS = (*RETRIEVAL_TOKENS, *RELEVANCE_TOKENS, *SUPPORT_TOKENS, *UTILITY_TOKENS, OPENING, CLOSING)


def any_of(tokens: tuple[str, ...]) -> str:
    """A pattern for one of these tokens."""
    return f"(?:{'|'.join(map(re.escape, tokens))})"


ANY_TOKEN = re.compile(any_of(TOKENS))
# Servers also read a base model's own marks in a prompt as tokens: "</s>", "<|endoftext|>".
_MARK = re.compile(rf"{ANY_TOKEN.pattern}|</?s>|<\|\w+\|>")


def as_text(text: str) -> str:
    """Keep a question or a passage from holding a token: "[Relevant]" becomes "(Relevant)"."""
    return _MARK.sub(lambda mark: f"({mark[0][1:-1]})", text)


def prompt(question: str) -> str:
    return f"### Instruction:\n{as_text(question)}\n\n### Response:\n"


def retrieved(title: str, text: str) -> str:
    """What follows the prompt for one passage."""
    return f"{RETRIEVAL}{OPENING}{as_text(title)}\n{as_text(text)}{CLOSING}"
