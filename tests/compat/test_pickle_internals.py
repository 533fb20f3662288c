import io
import pickle
from collections import Counter, OrderedDict

from cfgkit._compat.pickle_internals import NamingPickler


def test_a_class_is_written_by_another_name():
    class Renaming(NamingPickler):
        def name_for(self, value):
            return ("collections", "Counter") if value is Renaming else None

    stream = io.BytesIO()
    Renaming(stream, 2).dump([Renaming, Renaming, OrderedDict])
    assert pickle.loads(stream.getvalue()) == [Counter, Counter, OrderedDict]
