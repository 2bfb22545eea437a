"""Chat front ends ask the model for a title, tags and suggestions after each reply. Those are no questions."""

import json
import re

from selfrag.text.clean import shorten

# "Provide a concise title for the conversation"
_TITLE = re.compile(
    r"(?is)\b(?:provide|generate|create|write|suggest)\b.{0,20}\b(?:concise|short|brief)\b.{0,40}\btitle\b"
    r".{0,200}\b(?:the|this) (?:chat|conversation|prompt)\b"
)
_FIRST_MESSAGE = re.compile(r"(?im)^(?:user|prompt): *\n?(.+)")  # "USER: How much leave?"
_LISTS = ("tags", "follow_ups", "queries")


def chore_reply(prompt: str, earlier: str) -> str | None:
    """None if the prompt is a real question. `earlier` is the user's first message, if that came on its own."""
    task, _, chat = prompt.partition("<chat_history>")
    quoted = _FIRST_MESSAGE.search(chat or prompt)
    first_message = quoted[1] if quoted else earlier
    title = shorten(first_message, 50) or "Documents"
    if chat and task.lstrip().startswith("### Task:"):  # Open WebUI's form
        for name in _LISTS:
            if f'"{name}"' in task:
                return json.dumps({name: []})
        return json.dumps({"title": title} if '"title"' in task else {"text": ""})
    if first_message and _TITLE.search(prompt[:600]):
        return json.dumps({"title": title}) if '"title"' in task else title
    return None
