"""A report as one HTML page. It is built as a tree, so that no text can become markup."""

import re
from collections.abc import Iterator
from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from skillkit._features.eval.metrics import Answer, TaskMetrics
from skillkit._features.eval.report import Report
from skillkit._features.eval.tables import Table, heading, query_table, tables, verdict_reason

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(report: Report) -> str:
    title = f"skillkit eval {report.kind}"
    html = Element("html", lang="en")
    head = SubElement(html, "head")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy"}, content=_POLICY)
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", title)
    _add(head, "style", (files("skillkit._features.eval") / "page.css").read_text("utf-8"))
    body = SubElement(html, "body")
    _add(body, "h1", title)
    _add(body, "p", heading(report), "note")
    for gap in report.gaps:
        _add(body, "p", f"Incomplete: {gap}.", "gap")
    for table in (*tables(report), query_table("Correct", [q for q in report.queries if q.correct])):
        if table.rows:
            _table(body, table)
    if report.tasks:
        _add(body, "h2", "Answers")
    for task in report.tasks:
        _task(body, task)
    return f"<!doctype html>\n{tostring(html, encoding='unicode', method='html')}\n"


def _add(parent: Element, tag: str, text: str = "", css_class: str = "") -> Element:
    element = SubElement(parent, tag, {"class": css_class} if css_class else {})
    element.text = text
    return element


def _table(parent: Element, table: Table) -> None:
    _add(parent, "h2", table.title)
    element = _add(_add(parent, "div", css_class="scroll"), "table")
    for tag, cells in (("th", table.header), *(("td", row) for row in table.rows)):
        row = _add(element, "tr")
        for cell in cells:
            _add(row, tag, cell, "short" if len(cell) < 30 else "")
    for note in table.notes:
        _add(parent, "p", note, "note")


def _task(parent: Element, task: TaskMetrics) -> None:
    section = SubElement(parent, "details", open="")
    _add(section, "summary", f"{task.skill} {task.id}" + (f": {task.name}" if task.name else ""))
    _add(section, "p", task.prompt, "prompt")
    if task.expected_output:
        _add(section, "p", f"Expected: {task.expected_output}", "note")
    grid = _add(section, "div", css_class="answers")
    for answer in task.answers:
        _answer(_add(grid, "article"), task, answer)


def _answer(article: Element, task: TaskMetrics, answer: Answer) -> None:
    repeat = f", run {answer.repeat}" if len(task.answers) > 2 else ""
    measured = "the rule" if task.is_about_rule else "skills"
    _add(article, "h3", f"{answer.condition.capitalize()} {measured}{repeat}")
    facts = [f"{answer.seconds:.1f} s"]
    if answer.tokens is not None:
        facts.append(f"{answer.tokens:,} tokens")
    if answer.condition == "with":
        facts.append(f"loaded {', '.join(answer.loaded) or 'no skill'}")
    _add(article, "p", " · ".join(facts), "note")
    verdicts = _add(article, "ul")
    for assertion, verdict in zip(task.assertions, answer.verdicts or (), strict=False):
        item = _add(verdicts, "li")
        outcome = "pass" if verdict.passed else "fail"
        _add(item, "b", outcome, outcome).tail = f" {assertion.text}"
        _add(item, "small", verdict_reason(verdict))
    text = _add(article, "pre")
    for chunk, is_quoted in _chunks(answer):
        _add(text, "mark" if is_quoted else "span", chunk)
    for path, content in answer.files.items():
        file = _add(article, "details")
        _add(file, "summary", path)
        _add(file, "pre", content)


def _chunks(answer: Answer) -> Iterator[tuple[str, bool]]:
    """The answer in chunks, each with whether the grader quoted it."""
    quotes = (verdict.quote.split() for verdict in answer.verdicts or () if verdict.passed and verdict.quote)
    matches = (re.search(r"\s+".join(map(re.escape, words)), answer.text) for words in quotes)
    at = 0
    for start, end in sorted(match.span() for match in matches if match):
        if end > at:
            yield answer.text[at:start], False
            yield answer.text[max(at, start) : end], True
            at = end
    yield answer.text[at:], False
