"""`distil`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from selfrag.cli import flags
from selfrag.cli.asking import runner_from_flags
from selfrag.cli.grids import INTERRUPTED
from selfrag.cli.indexing import synced_index
from selfrag.cli.terminal import aside, err, print_json, say
from selfrag.errors import InputError
from selfrag.private import private_file, private_folder
from selfrag.text.clean import count


@flags.with_loop_flags
def distil(
    context: typer.Context,
    questions: Annotated[Path, typer.Argument(help="JSON Lines or CSV, with `question`.")],
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="For the rows and the journal.")],
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
    test_share: Annotated[float, typer.Option(min=0, max=1, help="Of the documents, kept out of training.")] = 0.1,
    concurrency: flags.Concurrency = None,
    as_json: flags.Json = False,
) -> None:
    """Label rows on which to train a small model, by running the loop on your questions. An interrupted run resumes.

    selfrag distil examples/questions.jsonl --docs examples/handbook --out labels
    """
    from rich.progress import track

    from selfrag.distil import JOURNAL, SETS, Labeller, Question, label_all, write_sets
    from selfrag.evaluation.case_files import read_records
    from selfrag.service import concurrency_for, model_settings

    asked = read_records(questions, Question)
    runner = runner_from_flags(context.params, synced_index(context.params))
    models = model_settings(context.params["base_url"], context.params["context_window"])
    labeller = Labeller(runner, models, test_share)
    try:
        private_folder(folder, (JOURNAL, *SETS))
        for name in (JOURNAL, *SETS):
            private_file(folder / name)
        running = label_all(asked, labeller, folder / JOURNAL, concurrency or concurrency_for(runner))
        lessons = track(running, "Labelling", len(asked), console=err, transient=True, disable=not err.is_terminal)
        sets = write_sets(lessons, folder)
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error.strerror}); name another folder with --out.") from None
    except KeyboardInterrupt:
        aside("Stopped. The finished questions are kept; run the same command to go on.")
        raise typer.Exit(INTERRUPTED) from None

    kinds = {name: Counter(row["kind"] for row in rows) for name, rows in sets.items()}
    if as_json:
        print_json(kinds)
        return
    for name, counts in kinds.items():
        listed = ", ".join(f"{number:,} {kind}" for kind, number in counts.most_common())
        say(f"{folder / name}: {count(counts.total(), 'row')}" + (f" ({listed})" if listed else ""))
