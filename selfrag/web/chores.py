"""Chat front ends ask the model for a title, tags and suggestions after each reply. Those are no questions."""

import json
import re

from selfrag.text.clean import shorten

_TITLE = re.compile(
    r"(?is)\b(?:provide|generate|create|write|suggest)\b.{0,20}\b(?:concise|short|brief)\b.{0,40}\btitle\b"
    r".{0,200}\b(?:the|this) (?:chat|conversation|prompt)\b"
)
_LISTS = ("tags", "follow_ups", "queries")


def chore_reply(prompt: str, earlier: str) -> str | None:
    """`earlier` is the first thing that the user said, if that came as a message of its own."""
    task, _, chat = prompt.partition("<chat_history>")
    is_task = task.lstrip().startswith("### Task:") and bool(chat)  # Open WebUI's form
    if is_task and (wanted := next((each for each in _LISTS if f'"{each}"' in task), None)):
        return json.dumps({wanted: []})
    said = re.search(r"(?im)^(?:user|prompt): *\n?(.+)", chat or prompt)
    if not (is_task or (_TITLE.search(prompt[:600]) and (said or earlier))):
        return None
    title = shorten(said[1] if said else earlier, 50) or "Documents"
    return json.dumps({"title": title}) if '"title"' in task else '{"text": ""}' if is_task else title
