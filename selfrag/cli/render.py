"""A result, for a person."""

from selfrag.cli.terminal import aside, say, short_place
from selfrag.plan import describe_reading
from selfrag.records import Result, TraceStep
from selfrag.text.clean import count, shorten

QUOTE_CHARACTERS = 300


def show_result(result: Result) -> None:
    refusal = result["refusal"]
    say(result["answer"], "yellow" if refusal else "")
    if result["missing"]:
        say(f"\nNot answered: {result['missing']}", "yellow")
    if coverage := result.get("coverage"):
        say(f"\n{coverage}", "dim")
    if result["citations"]:
        say("\nSources", "bold")
    for citation in result["citations"]:
        say(f"[{citation['n']}] {short_place(citation)}", "cyan", 2)
        say(f'"{shorten(citation["quote"], QUOTE_CHARACTERS)}"', "dim", 6)
    if refusal and refusal["findings"]:
        say("\nNearest findings", "bold")
        for finding in refusal["findings"]:
            say(f"- {short_place(finding)} ({finding['why']})", "cyan", 2)
            say(finding["quote"], indent=4)
    if refusal and refusal["queries"]:
        say("\nSearched for", "bold")
        for query in refusal["queries"]:
            say(f"- {shorten(query, QUOTE_CHARACTERS)}", indent=2)
    if result["dropped"] and not refusal:
        aside(f"Left out as unsupported: {count(result['dropped'], 'drafted sentence')}.")
    for note in result["notes"]:
        aside(f"Note: {note}", "yellow")


def show_step(step: TraceStep) -> None:
    aside(f"· {step['node']}: {step['decision']} ({shorten(step['reason'], 100)})")
    if step["node"] in ("answer", "refuse", "reply_directly"):
        aside("")


def show_trace(result: Result) -> None:
    say("\nTrace", "bold")
    for step in result["trace"]:
        say(f"round {step['round']}  {step['node']}: {step['decision']}  ({step['ms']:.0f} ms)", "cyan", 2)
        say(step["reason"], indent=4)
        if scores := step.get("scores"):
            say(f"scores: {' '.join(f'{score:.2f}' for score in scores)}", "dim", 4)
        detail = step.get("detail", {})
        if detail.get("reason"):
            say(detail["reason"], "dim", 4)
        for query in detail.get("queries", []):
            say(f"searched for: {query}", "dim", 4)
        for reading in detail.get("reads", []):
            say(describe_reading(reading), "dim", 4)
        for line in [*detail.get("queries", []), *detail.get("failures", [])]:
            say(line, "dim", 4)
        for passage in detail.get("passages", []):
            say(f"- {short_place(passage)}", "dim", 4)
        for draft in detail.get("checked", []):
            for sentence in draft:
                why = f" ({sentence['reason']})" if sentence["reason"] else ""
                say(f"{sentence['support']}: {sentence['text']}{why}", "dim", 4)
    usage = result["usage"]
    say(
        f"{count(usage['model_calls'], 'chat call')}, {usage['input_tokens']} tokens in, "
        f"{usage['output_tokens']} out, {result['ms']:.0f} ms",
        indent=2,
    )
