import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfgkit.datasets.names import distinct_names


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        ("dev-clean_manifest.json my_dataset_v2.tar.gz v1.0", "dev_clean my_v2 v1.0"),
        ("manifest.json dev/manifest.json datasets.csv", "manifest dev datasets"),
        ("x/en/dev.json x/de/dev.json x/en/test.json", "en_dev de_dev test"),
        ("wmt.en wmt.de", "wmt_en wmt_de"),
        ("x/a x/a a_2", "a a_3 a_2"),
        ("https://me:secret@host/manifest.json?key=secret", "host"),
    ],
)
def test_names(sources, names):
    assert distinct_names(sources.split()) == names.split()


pieces = st.sampled_from(["a", "b", "/", ".", "-", "_", "2", "manifest", ".json", " ", "é", "s3://"])


@given(st.lists(st.lists(pieces, max_size=5).map("".join), max_size=8))
def test_names_are_never_empty_and_always_unique(sources):
    names = distinct_names(sources, taken=["a"])
    assert all(names)
    assert len({*names, "a"}) == len(sources) + 1
