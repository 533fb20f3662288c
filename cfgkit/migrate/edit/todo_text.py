"""A finding as the text of a one-line comment, and back."""

import re

from cfgkit.errors import Finding

MARK = "# TODO(cfgkit)"
MAY_BE_LONG = "  # noqa: E501"
_PARTS = re.compile(
    r"(?:(?P<rule>[a-z][a-z0-9_-]*): )?(?P<problem>(?:`[^`]*`|.)*?)(?:(?<=\.) (?![a-z])(?P<remedy>.*))?"
)


def comment_for(finding: Finding) -> str:
    remedy = _sentence(finding.remedy[:1].upper() + finding.remedy[1:]) if finding.remedy else ""
    return f"{MARK}: {_heading(finding)} {remedy}".rstrip()


def finding_from(comment: str, file: str, line: int) -> Finding:
    text = comment.removeprefix(MARK).lstrip(": ").rstrip().removesuffix(MAY_BE_LONG)
    parts = _PARTS.fullmatch(text)
    rule, problem, remedy = parts.groups("") if parts else ("", text, "")
    return Finding(file, line, "", rule, _without_period(problem), _without_period(remedy))


def same_finding(todo: Finding, finding: Finding) -> bool:
    """Whether a stored TODO tells of this finding's problem. Lines move, so they do not count."""
    stored = comment_for(todo).removeprefix(f"{MARK}: ")
    return todo.file == finding.file and _loosely(stored).startswith(_loosely(_heading(finding)))


def as_ascii(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode()


def _loosely(text: str) -> str:
    """Ends with a space, so that `a.` is no start of `a.b`."""
    return re.sub(r"coding (?=[:=])", "coding", as_ascii(text)) + " "


def _heading(finding: Finding) -> str:
    return _sentence(f"{finding.rule}: {finding.problem}" if finding.rule else finding.problem)


def _sentence(text: str) -> str:
    """On one line. The period also keeps a final backslash from continuing the comment."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))
    return line if line.endswith(".") else f"{line}."


def _without_period(sentence: str) -> str:
    return sentence if sentence.endswith("..") else sentence.removesuffix(".")
