import pytest

from tests.legacy.tools import Rules

rules = Rules("objects")


@pytest.mark.parametrize("key", ["class", "cls", "target", "_target_"])
def test_each_spelling_with_params(key):
    rules.change(f"m:\n  {key}: a.B\n  params:\n    x: 1\n", "m:\n  _target_: a.B\n  x: 1\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("m:\n  cls: a.B\n  params: null\n", "m:\n  _target_: a.B\n"),
        ("m:\n  cls: a.B\n  params: {}  # none\n", "m:\n  _target_: a.B\n  # none\n"),
        ("m:\n  params:\n  cls: a.B", "m:\n  _target_: a.B"),
        ("m: {cls: a.B, params: {x: 1, y: [2]}}\n", "m: {_target_: a.B, x: 1, y: [2]}\n"),
        ("m: {params: {}, cls: a.B}\n", "m: {_target_: a.B}\n"),
        ("m:\n  cls: a.B\n  params: {x: 1, y: 2}  # c\n", "m:\n  _target_: a.B\n  x: 1\n  y: 2  # c\n"),
        ("m:\n  'cls': \"a.B\"\n", "m:\n  '_target_': \"a.B\"\n"),
        ("l:\n- cls: a.B\n  params:\n    x: 1\n", "l:\n- _target_: a.B\n  x: 1\n"),
        ("l:\n- params:\n    x: 1\n    y: 2\n  cls: a.B\n", "l:\n- x: 1\n  y: 2\n  _target_: a.B\n"),
        (
            "m:\n  cls: a.B\n  params:\n    x: |\n      é\n\n       t\n",
            "m:\n  _target_: a.B\n  x: |\n    é\n\n     t\n",
        ),
        ("m:\n  cls: a.B\n  x: 1\n", "m:\n  _target_: a.B\n  x: 1\n"),
        ("m:\n  class: a.B\n", "m:\n  _target_: a.B\n"),
        ("n: B\nm:\n  cls: a.${n}\n  params:\n    x: 1\n", "n: B\nm:\n  _target_: a.${n}\n  x: 1\n"),
        ("n: a.B\nm:\n  cls: ${n}\n  params:\n    x: 1\n", "n: a.B\nm:\n  _target_: ${n}\n  x: 1\n"),
        ("m:\n  cls: a.B\n  params:\n    cls: c.D\n", "m:\n  _target_: a.B\n  cls: c.D\n"),
    ],
)
def test_forms(before, after):
    rules.change(before, after)


def test_comments_stay():
    rules.change(
        "m:\n  cls: a.B  # one\n  params:  # two\n    # three\n    x: 1  # four\n    # five\n# six\nn: 1\n",
        "m:\n  _target_: a.B  # one\n  # two\n  # three\n  x: 1  # four\n  # five\n# six\nn: 1\n",
    )


@pytest.mark.parametrize(
    "text",
    [
        "loss:\n  cls: 1.0\n  box: 2\n",
        'tokens:\n  cls: "[CLS]"\n',
        "s:\n  class: ExponentialLR\n  params:\n    gamma: 1\n",
        "s:\n  params:\n    x: 1\n",
        "s:\n  class_name: a.B\n  params:\n    x: 1\n",
        "log:\n  handlers:\n    h:\n      class: my.Handler\n      level: INFO\n",
        "log:\n  h:\n    class: logging.NullHandler\n",
        "hydra:\n  job_logging:\n    handlers:\n      h:\n        class: logging.NullHandler\n",
        "m:\n  _target_: a.B\n  _recursive_: false\n  params:\n    x: 1\n",
    ],
)
def test_near_misses(text):
    rules.leave(text)


def test_hydra_1_1_has_no_old_objects():
    rules.leave("m:\n  _target_: a.B\n  params:\n    x: 1\nn:\n  cls: a.B\n", dialect="hydra-1.1")


@pytest.mark.parametrize("key", ["class", "target"])
def test_a_doubtful_class_is_reported_until_the_user_decides(key):
    text = f"m:\n  x: 1\n  {key}: a.B\n"
    rules.leave(text, [("config.yaml:3", "may be plain data")])
    rules.leave(text, keep=("m",))
    rules.change(text, "m:\n  x: 1\n  _target_: a.B\n", objects=("m",))


def test_keep_covers_the_inside_and_takes_wildcards():
    rules.leave("a:\n  m:\n    cls: a.B\n    params:\n      n: {cls: c.D}\n", keep=("*.m",))


def test_class_and_params_in_different_files():
    rules.change(
        {
            "config.yaml": "defaults:\n  - model: a\n  - robot: r\n",
            "model/a.yaml": "m:\n  class: a.B\n",
            "robot/r.yaml": "m:\n  params:\n    x: 1\nother:\n  params:\n    y: 1\n",
        },
        {
            "model/a.yaml": "m:\n  _target_: a.B\n",
            "robot/r.yaml": "m:\n  x: 1\nother:\n  params:\n    y: 1\n",
        },
    )


def test_options_of_one_group_and_different_primaries_never_meet():
    files = {"config.yaml": "defaults:\n  - g: a\n", "g/b.yaml": "m:\n  params:\n    x: 1\n"}
    rules.change({**files, "g/a.yaml": "m:\n  cls: a.B\n"}, {"g/a.yaml": "m:\n  _target_: a.B\n"})
    rules.change(
        {"a.yaml": "m:\n  cls: a.B\n", "b.yaml": "m:\n  params: {x: 1}\n"},
        {"a.yaml": "m:\n  _target_: a.B\n"},
    )


def test_params_that_only_some_options_give_a_class():
    rules.change(
        {
            "config.yaml": "defaults:\n  - g: a\nm:\n  params:\n    x: 1\n",
            "g/a.yaml": "m:\n  cls: a.B\n",
            "g/b.yaml": "n: 1\n",
        },
        {"config.yaml": "defaults:\n  - g: a\nm:\n  x: 1\n", "g/a.yaml": "m:\n  _target_: a.B\n"},
        [("config.yaml:4", "only some selections")],
    )


def test_anchors_and_merge_keys_are_kept():
    rules.change(
        """
        a:
          cls: a.B
          params: &shared
            x: 1
        b:
          cls: a.B
          params: *shared
        c: &c
          cls: a.B
          params:
            <<: *shared
            y: 2
        d: *c
        """,
        """
        a:
          _target_: a.B
          <<: &shared
            x: 1
        b:
          _target_: a.B
          <<: *shared
        c: &c
          _target_: a.B
          <<: *shared
          y: 2
        d: *c
        """,
    )


def test_params_beside_a_merge_key_replace_the_merged_ones():
    rules.change(
        "a: &a\n  cls: a.B\n  params:\n    x: 1\n    y: 2\nb:\n  <<: *a\n  params:\n    x: 3\n",
        "a: &a\n  _target_: a.B\n  x: 1\n  y: 2\nb:\n  _target_: a.B\n  x: 3\n",
    )


def test_params_by_reference_are_spread():
    rules.change(
        "p: {x: 1, y: 2}\nm:\n  cls: a.B\n  params: ${p}\n",
        "p: {x: 1, y: 2}\nm:\n  _target_: a.B\n  x: ${p.x}\n  y: ${p.y}\n",
        [("config.yaml:4", "one by one")],
    )


@pytest.mark.parametrize("params", ["[1]", "???", "{_target_: c.D}", "${nowhere}"])
def test_params_that_cannot_be_flattened(params):
    rules.leave(f"m:\n  cls: a.B\n  params: {params}\n", [("config.yaml:2", "`m` ")])


def test_launcher_params():
    rules.change(
        "hydra:\n  launcher:\n    params:\n      n_jobs: 2\n", "hydra:\n  launcher:\n    n_jobs: 2\n"
    )


def test_a_kept_argument_stays_in_a_second_run():
    rules.change(
        "m:\n  cls: a.B\n  params:\n    e: {cls: a.C, params: {x: 1}}\n",
        "m:\n  _target_: a.B\n  e: {cls: a.C, params: {x: 1}}\n",
        keep=("m.params.e",),
    )
