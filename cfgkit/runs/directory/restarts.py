"""Which earlier run a process belongs to, when SLURM or torchrun has started it again."""

from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.process import nodes
from cfgkit.runs.process.ranks import Torchrun
from cfgkit.runs.record.records import Record
from cfgkit.runs.secrets.values import hidden_in_overrides


def find_restarted(records: dict[RunFolders, Record], request: RunRequest) -> RunFolders | None:
    """`records` are this program's runs, the oldest first."""
    job = request.job
    if job is None:
        return None
    ours = {
        place: record
        for place, record in records.items()
        if (record.get("scheduler") or {}).get("id") == job.id
        and hidden_in_overrides(record.get("overrides") or []) == request.settings.overrides
    }
    if job.torchrun and (place := _of_torchrun(ours, job.torchrun, request)):
        return place
    if job.restarts and job.has_own_id:
        # A script may run one command for several configs, as in `SEED=$seed python app.py`.
        same = [place for place, record in ours.items() if request.is_same_experiment(place, record)]
        unfinished = [place for place, record in ours.items() if record["status"] != "completed"]
        for place in same or unfinished:  # the config may have been edited while the job waited
            if ours[place]["scheduler"].get("restarts") != job.restarts:
                return place
    return None


def _of_torchrun(
    records: dict[RunFolders, Record], torchrun: Torchrun, request: RunRequest
) -> RunFolders | None:
    """The run id proves little: it is `none` by default, and people use one id for many launches.

    The restart count proves as little, since it stays the same when a node joins. What lasts through
    all restarts of a launch, and no longer, is the torchrun process of each node, its "agent".
    """
    unfinished = []
    for place, record in reversed(records.items()):
        earlier = record["scheduler"].get("torchrun")
        if not isinstance(earlier, dict) or earlier.get("run_id") != torchrun.run_id:
            continue
        is_done, is_later_round = record["status"] == "completed", earlier.get("round") != torchrun.round
        if torchrun.agent:
            took_part = earlier.get("agent") == torchrun.agent or nodes.took_part(place.dir, [torchrun.agent])
            # Rank 0 may have completed while another rank failed.
            if took_part and (is_later_round or not is_done):
                return place
        elif torchrun.restarts and is_later_round and not is_done:
            return place
        if not is_done:
            unfinished.append((place, earlier.get("agent")))
    if unfinished and torchrun.agent and torchrun.nodes > 1:
        # A node that has just joined can become rank 0. Then only the others know the run.
        agents = nodes.other_agents(request.settings.root, torchrun, request.settings.rank_timeout)
        for place, agent in unfinished:
            if agent in agents or nodes.took_part(place.dir, agents):
                return place
    return None
