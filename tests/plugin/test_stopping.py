import pickle

from cfgkit.plugin.stopping import Stop


def test_a_stop_leaves_a_worker_without_what_hydra_attached():
    stop = Stop("one\x1b", "two")
    stop.job_return = lambda: stop
    sent = pickle.loads(pickle.dumps(stop))
    assert (type(sent), sent.code, vars(sent)) == (SystemExit, "cfgkit: one\\x1b\ncfgkit: two", {})
