import pytest

from cfgkit.syntax.edits import Dedented, Edit, Margin, OverlappingEdits, Span, apply_edits

TEXT = "0123456789"


@pytest.mark.parametrize(
    ("edits", "result"),
    [
        ([Edit(1, 3, "a"), Edit(3, 5, "b"), Edit(3, 3, "-")], "0a-b56789"),
        ([Edit(1, 3, "a"), Edit(1, 3, "a"), Edit(5, 5, "-"), Edit(5, 5, "-")], "0a34-56789"),
        ([Edit(1, 8, ("(", Span(2, 5), ")")), Edit(3, 4, "x")], "0(2x4)89"),
        ([Edit(1, 8), Edit(3, 4, "x")], "089"),
        ([Edit(1, 8, "#", covers=True), Edit(3, 4, "x")], "0#89"),
    ],
)
def test_neighbours_duplicates_and_intended_nesting(edits, result):
    assert apply_edits(TEXT, edits) == apply_edits(TEXT, reversed(edits)) == result


@pytest.mark.parametrize(
    "edits",
    [
        [Edit(1, 4, "a"), Edit(3, 6, "b")],
        [Edit(1, 4), Edit(3, 6)],
        [Edit(3, 6, "a"), Edit(3, 6, "b")],
        [Edit(1, 8, "a"), Edit(3, 4, "x")],
        [Edit(1, 8, "a"), Edit(3, 3, "x")],
        [Edit(1, 8, (Span(5, 7),)), Edit(3, 4, "x")],
    ],
)
def test_any_other_overlap_is_refused(edits):
    with pytest.raises(OverlappingEdits) as raised:
        apply_edits(TEXT, edits)
    assert raised.value.position == 3


def test_a_dedented_span_keeps_the_edits_inside_it():
    text = "a:\n    b: 1\n   \n  # note\nc: 2\n"
    body, b = Span(3, text.index("c")), text.index("b")
    edits = [
        Edit(*body, (Dedented(body, 1, 4),)),
        Edit(b, b + 1, "x"),
        Edit(body.end, body.end, (Margin(b), "inside\n"), owner=b),
        Edit(body.end, body.end, "    outside\n", owner=0),
    ]
    assert apply_edits(text, edits) == "a:\n x: 1\n \n  # note\n inside\n    outside\nc: 2\n"
