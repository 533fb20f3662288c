#!/bin/bash
# one_node_slurm.sh COMMAND...: run it beside a SLURM cluster of this one machine, which listens on loopback.
set -eu
state=$(mktemp -d) host=$(hostname -s)
trap 'kill $(jobs -p); wait; rm -rf "$state"' EXIT
export SLURM_CONF=$state/slurm.conf PATH=$PATH:/usr/sbin
cat > "$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge,cred_expire=10
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
CONF
echo CgroupPlugin=cgroup/v1 > "$state/cgroup.conf"
head -c 64 /dev/urandom > "$state/key"
# Names resolve only where the machine has an address besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
munged -F -f -S "$state/munge" --key-file "$state/key" --pid-file "$state/munged.pid" --seed-file "$state/seed" 2> "$state/munged.log" &
until [ -S "$state/munge" ]; do sleep 0.1; done
slurmctld -D > "$state/slurmctld.log" 2>&1 &
slurmd -D > "$state/slurmd.log" 2>&1 &
for _ in $(seq 60); do
    if [ "$(sinfo -h -o %t 2> /dev/null)" = idle ]; then
        # A requeued job would wait for minutes.
        while sleep 1; do squeue -h -t pending -o %i | xargs -r -I {} scontrol update JobId={} StartTime=now || true; done &
        "$@"
        exit
    fi
    sleep 0.5
done
tail "$state"/*.log >&2
exit 1
