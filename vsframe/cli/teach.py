"""`vsframe teach`"""

import os
import shlex
import sys
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import click

from vsframe.cli.ask import pool_option, read_space_and_pool
from vsframe.cli.options import (
    SpaceOptions,
    check_output_name,
    space_options,
)
from vsframe.cli.output import json_option, print_diagnostic, print_json, print_result
from vsframe.errors import BadInput
from vsframe.io.files import read_saved_kind
from vsframe.io.locking import ChangeGuard, FileChanged
from vsframe.language.loader import is_file_reference
from vsframe.render.queries import (
    format_instance,
    format_no_query,
    format_progress,
    format_split,
    format_teach_report,
    teach_report_to_json,
)
from vsframe.render.terminal import format_count
from vsframe.reports.queries import describe_query, summarize_session
from vsframe.reports.summary import DEFAULT_LIMIT
from vsframe.reports.typed_hypotheses import parse_hypothesis
from vsframe.runtime.timeout import Tier
from vsframe.space.session import DEFAULT_AUDIT_COUNT, RECOVERY_SLACK, QuerySession, allow_errors
from vsframe.space.version_space import VersionSpace

_PROMPT = "Is it positive? [y]es, [n]o, [s]kip, [u]ndo, [q]uit: "
_REPLIES = {
    form: word for word in ("yes", "no", "skip", "undo", "quit") for form in (word, word[0])
}
_LABELS = {"yes": True, "no": False, "skip": None}
_JSON_LIMIT = 1000
_SLACK_NOTE = f"Going on with those within {RECOVERY_SLACK} errors of the best (--slack)."
_MAX_AUTOMATIC_ANSWERS = 100  # a space over real numbers never converges

ReplySource = Callable[[QuerySession], str]
"""Returns one of the words of `_REPLIES` for the session's query."""


@click.command(short_help="Teach a concept by answering questions.")
@click.argument("table", required=False)
@pool_option
@click.option(
    "--audits",
    type=click.IntRange(min=0),
    default=DEFAULT_AUDIT_COUNT,
    show_default=True,
    metavar="N",
    help="With --pool: once no row is undecided, test the result on N random rows.",
)
@click.option(
    "--hypothesis",
    metavar="TEXT",
    help="Answer each question as this target hypothesis does. Only --save writes a file then.",
)
@click.option(
    "--save",
    metavar="FILE",
    callback=check_output_name,
    help="A new file for the answers.  [default: a saved space itself, or else NAME.space.json]",
)
@space_options
@json_option
def teach(
    table: str | None,
    pool: str | None,
    audits: int,
    hypothesis: str | None,
    save: str | None,
    spaces: SpaceOptions,
    as_json: bool,
) -> None:
    """Answer yes or no about one instance after another, until one hypothesis is left.

    Start from TABLE, a saved space, or --schema alone. The space is saved after every answer, so
    you can stop at any time and go on later from the saved file. A table is never changed.

    \b
    vsframe teach --schema examples/data/enjoysport.toml
    vsframe teach examples/data/enjoysport.csv --pool examples/data/enjoysport-new.csv
    """
    if "-" in (table, pool) and hypothesis is None:
        raise BadInput("The answers come from standard input, so give each table as a file.")
    source, guard = table or str(spaces.tables.schema), None
    if hypothesis is None or save:
        guard = ChangeGuard(_choose_save_path(source, save))
    space, instances = read_space_and_pool(spaces, table, pool)
    if space.is_empty:
        print_diagnostic(f"No hypothesis fits the table. {_SLACK_NOTE}")
    session = QuerySession(allow_errors(space), instances, audits)
    read_reply: ReplySource = _prompt_for_reply
    if hypothesis is not None:
        read_reply = _make_oracle(session.space, parse_hypothesis(session.space, hypothesis))
    if guard and (session.query or save):
        with guard.lock_unchanged():  # an unwritable path fails before any answer is given
            if guard.path != source:
                session.space.save(guard.path)
        print_diagnostic(f"Each answer is saved in {guard.path}.")
    try:
        session = _run_query_loop(session, read_reply, guard)
    except KeyboardInterrupt:
        _print_resume_command(guard, pool, spaces.language, "\n")
        raise
    if session.query:
        _print_resume_command(guard, pool, spaces.language)
    answer_count = len(session.space.data) - len(space.data)
    report = summarize_session(session, _JSON_LIMIT if as_json else DEFAULT_LIMIT)
    if not session.query and report.summary.status != "converged":
        print_diagnostic(format_no_query(pool is not None, bool(session.skipped)))
    if hypothesis is not None:
        print_diagnostic(f"The target answered {format_count(answer_count, 'question')}.")
    if as_json:
        return print_json(teach_report_to_json(report) | {"answer_count": answer_count})
    return print_result(format_teach_report(report))


def _choose_save_path(source: str, save: str | None) -> str:
    """Return `source` if it is a saved space, or else the path of a file that does not exist."""
    if save is None and read_saved_kind(source):
        return source
    if save is None:
        names = (f"{Path(source).stem}{f'-{n}' if n > 1 else ''}.space.json" for n in count(1))
        return next(name for name in names if not os.path.lexists(name))
    exists = os.path.isfile(save) and os.path.getsize(save)
    if exists and not (read_saved_kind(source) and os.path.samefile(save, source)):
        resume = f", or go on from it with: vsframe teach {save}" if read_saved_kind(save) else "."
        raise BadInput(f"{save} exists, and is left as it is. Choose another name{resume}")
    return save


def _print_resume_command(
    guard: ChangeGuard | None, pool: str | None, language: str | None, prefix: str = ""
) -> None:
    if guard:
        command = ["vsframe", "teach", str(guard.path), *(["--pool", pool] if pool else [])]
        if language and is_file_reference(language):
            command += ["--language", language]
        print_diagnostic(f"{prefix}To go on: {shlex.join(command)}")


def _run_query_loop(
    session: QuerySession, read_reply: ReplySource, guard: ChangeGuard | None
) -> QuerySession:
    if not session.query:
        return session
    report = summarize_session(session, 1, Tier.AUXILIARY)
    print_diagnostic(format_progress(report))
    while session.query:
        _print_query(session)
        if (reply := read_reply(session)) == "quit":
            break
        previous_space = session.space
        if reply == "undo":
            session = session.previous or session
        else:
            session = session.apply_answer(_LABELS[reply])
        if session.space is previous_space:
            print_diagnostic("Taken back." if reply == "undo" else "Skipped.")
            continue
        if guard:
            _save_answers(session.space, guard)
            print_diagnostic("Taken back." if reply == "undo" else "Saved.")
        if session.is_contradicted and reply != "undo":
            has_new_slack = session.space.has_slack and not previous_space.has_slack
            note = f" A label is wrong, or the bias is. {_SLACK_NOTE}" if has_new_slack else ""
            print_diagnostic(f"That contradicts the space's own label.{note}")
        report, previous_report = summarize_session(session, 1, Tier.AUXILIARY), report
        print_diagnostic(format_progress(report, previous_report))
    print_diagnostic("")
    return session


def _save_answers(space: VersionSpace, guard: ChangeGuard) -> None:
    try:
        with guard.lock_unchanged():
            space.save(guard.path)
    except FileChanged:
        raise FileChanged(
            f"{guard.path} was changed by another process, so your last reply was not saved. Your"
            " earlier ones were. Run vsframe teach on that file again to go on from its new state."
        ) from None


def _print_query(session: QuerySession) -> None:
    assert session.query
    item = describe_query(session.space, session.pool, session.query)
    title = "Instance" if item.pool_row is None else f"Row {item.pool_row} of the pool"
    instance = format_instance(session.space.schema.names, item.query.instance)
    print_diagnostic(f"\n{title}:\n{instance}")
    if session.is_audit:  # the space's label is withheld, so that it cannot sway the answer
        number = f"{session.audit_count + 1} of {session.max_audits}"
        print_diagnostic(f"Audit {number}: a random row that is already decided.")
    else:
        print_diagnostic(format_split(item))


def _make_oracle(space: VersionSpace, target: Any) -> ReplySource:
    """Return a source that answers as the hypothesis `target` of `space`'s language does."""
    if target not in space:
        warnings.warn(
            "--hypothesis is not in the version space, so no answers can lead to it."
            " `vsframe learn --hypothesis` shows the rows that it gets wrong.",
            stacklevel=1,
        )
    answer_numbers = count(1)

    def answer_query(session: QuerySession) -> str:
        assert session.query
        if next(answer_numbers) > _MAX_AUTOMATIC_ANSWERS:
            print_diagnostic(f"Stopping after {_MAX_AUTOMATIC_ANSWERS} answers.")
            return "quit"
        reply = "yes" if space.language.covers(target, session.query.instance) else "no"
        print_diagnostic(f"The target says {reply}.")
        return reply

    return answer_query


def _prompt_for_reply(session: QuerySession) -> str:
    while True:
        click.echo(_PROMPT, nl=False, err=True)
        line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):  # only a terminal echoes its input
            print_diagnostic(line.strip())
        reply = _REPLIES.get(line.strip().lower()) if line else "quit"
        if reply and (session.previous or reply != "undo"):
            return reply
        print_diagnostic("There is nothing to undo." if reply else "Type y, n, s, u or q.")
