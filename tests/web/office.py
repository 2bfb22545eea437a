"""The service inside the tests' own process, on a few documents, with a stand-in chat model."""

import asyncio
import re
import shutil
import socket
import threading

import uvicorn
from reportlab.pdfgen.canvas import Canvas

from selfrag import Index
from selfrag.api import make_runner
from selfrag.errors import OutageError
from selfrag.service import Answerer
from selfrag.web.app import create_app
from selfrag.web.uploads.folders import ServedFolders
from selfrag.web.workers import Workers
from tests.conftest import HANDBOOK
from tests.fakes import Scripted, WordEmbeddings

TOKEN = "s3crét"
MAX_BYTES = 1_000_000
MARKUP = '<img src=x onerror="document.title=1">'
TRAVEL = "| Destination | Hotel a night |\n|-|-|\n"
HELP = "Report it at https://example.org/new_(build), or to help@example.org, never at javascript:alert(1)."
SIGNS = "| Sign | Use |\n|-|-|\n| a \\| b | pipe |\n| =1+1 | sum |"
SUM = "SELECT Region, sum(Amount) FROM invoices GROUP BY 1"
FILES = {
    f"{MARKUP}.txt": f"The zebra is fed at noon {MARKUP} every day. It is calm.",
    "blank.md": "",
    "logo.png": "x",
    "uk/hr/gym.md": "# Gym\n\nThe gym costs 4 coins a visit.",
    "us/hr/gym.md": "# Gym\n\nThe gym costs 6 coins a visit.",
    "shell.md": f"# Shell\n\n## Help\n\n{HELP}\n\n## Signs\n\n{SIGNS}",
    "invoices.csv": "Invoice,Region,Amount\nN1,North,10\nN2,North,32\nN3,South,7\nN4,South,TBC\n",
}
# For each question, the sentences that the model writes, and the words that each rests on.
ANSWERS = {
    "When are salaries paid?": {"Salaries are paid on the 25th.": "Salaries are paid on the 25th of each month."},
    "And how often is it reviewed?": {"Pay is reviewed in April.": "Pay is reviewed once a year"},
    'Tell me about "Sick leave".': {"Tell your manager before 10:00.": "Tell your manager before 10:00"},
    'Tell me about "Gym".': {"The gym costs 6 coins a visit.": "The gym costs 6 coins"},
    "What does the gym cost?": {"It costs 4 coins.": "costs 4 coins", "It costs 6 coins.": "costs 6 coins"},
    "When is the zebra fed?": {f"The zebra is fed at noon {MARKUP} every day.": "The zebra is fed at noon"},
    "When is the boiler serviced?": {"It is serviced every October.": "The boiler is serviced every October."},
    "Where does the otter sleep?": {"The otter sleeps in a holt.": "The otter sleeps in a holt."},
    "Where do I report a broken build?": {HELP: "Report it at"},
    "Which sign is the pipe?": {"The pipe is `a | b`.": "| pipe |"},
    "How do I connect to the VPN?": {"```\nvpn connect --profile office\n```": "vpn connect --profile office"},
    "What was the North invoiced?": {"The North was invoiced 42.": "North | 42"},
    "List the hotel limits.": {f"{TRAVEL}| Domestic | €120 |": "Domestic | €120", "| Europe | €160 |": "Europe | €160"},
    "How is the VPN for contractors?": {"```\nvpn connect --profile office\n```": "vpn connect --profile office"},
}
UNSURE = "How is the VPN for contractors?"


def _question_in(prompt):
    """The last one, since a conversation's earlier questions come first."""
    question = max(ANSWERS, key=prompt.rfind)
    return question if question in prompt else None


def _grounded(prompt):
    """The sentences that the prompt's passages bear out, each citing its passage."""
    passages = re.findall(r'<passage id="(\d+)"(.*?)</passage>', prompt, re.S)
    sentences = []
    for sentence, words in ANSWERS.get(_question_in(prompt), {}).items():
        numbers = [int(number) for number, text in passages if words in text]
        if numbers:
            sentences.append({"text": sentence, "cites": numbers[:1]})
    return sentences


def _grade(prompt):
    relevant = sorted({each["cites"][0] for each in _grounded(prompt)})
    return {"relevant": relevant, "verdict": "sufficient" if relevant else "insufficient"}


def _judge(prompt):
    quotes = {sentence: words for answer in ANSWERS.values() for sentence, words in answer.items()}
    verdicts = []
    for number, claim in re.findall(r'<sentence id="(\d+)"[^>]*>(.*?)</sentence>', prompt, re.S):
        said = set(re.findall(r"\w+", claim))
        nearest = min(quotes, key=lambda sentence: len(set(re.findall(r"\w+", sentence)) - said))
        verdicts.append({"id": number, "quotes": [quotes[nearest]], "support": "full"})
    return {"sentences": verdicts}


class Office:
    def __init__(self, home, cache_size=0):
        self.docs = shutil.copytree(HANDBOOK, home / "handbook")
        for name, text in FILES.items():
            (self.docs / name).parent.mkdir(parents=True, exist_ok=True)
            (self.docs / name).write_text(text)
        canvas = Canvas(str(self.docs / "boiler.pdf"))
        for text in ("Read this manual first.", "The boiler is serviced every October."):
            canvas.drawString(72, 600, text)
            canvas.showPage()
        canvas.save()
        self.index = Index(home / "index", embeddings=WordEmbeddings())
        self.index.sync(self.docs)

        self.model_may_reply, self.server_may_reply = threading.Event(), threading.Event()
        self.model = Scripted(
            route=self._route,
            grade_passages=_grade,
            generate=lambda prompt: {"sentences": _grounded(prompt)},
            check_groundedness=_judge,
            check_usefulness=lambda prompt: {"score": 1 if UNSURE in prompt else 5},
        )
        self.reset()
        answerer = Answerer(make_runner(self.index.as_retriever(), self.model, context_window=50_000, k=50), cache_size)
        folders = ServedFolders(self.index, [self.docs], MAX_BYTES)
        self.app = create_app(answerer, Workers(4, 16), TOKEN, [], True, folders)
        self.port = 0

    def reset(self):
        self.model_may_reply.set()
        self.server_may_reply.set()
        self.is_model_down = False
        self.model.calls.clear()

    def _route(self, prompt):
        self.model_may_reply.wait(120)
        if self.is_model_down:
            raise OutageError("The model at secret.internal is down.")
        is_a_sum = _question_in(prompt) == "What was the North invoiced?"
        return {"action": "search", "plan": [{"kind": "sql", "query": SUM}] if is_a_sum else []}

    async def _unless_frozen(self, scope, receive, send):
        while not self.server_may_reply.is_set():
            await asyncio.sleep(0.02)
        await self.app(scope, receive, send)

    def start(self):
        """On a free port, and after that on the same one."""
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        config = uvicorn.Config(self._unless_frozen, interface="asgi3", lifespan="off", log_config=None)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join(60)
