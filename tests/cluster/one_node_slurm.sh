#!/usr/bin/env bash
# usage: one_node_slurm.sh FOLDER COMMAND...
# Start a private one-node SLURM, and run COMMAND against it. Run it as root in new network, mount and
# process namespaces, so that it sees only loopback and leaves nothing running. Status 77: it did not start.
set -u
state=$1
shift
host=$(hostname -s)
mkdir -p "$state"/{etc,state,spool}
head -c 1024 /dev/urandom >"$state/munge.key"
chmod 400 "$state/munge.key"

cat >"$state/etc/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
JobCompType=jobcomp/filetxt
JobCompLoc=$state/finished.txt
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=600
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
CONF

# SLURM resolves no address unless one besides 127.0.0.1 is up, and the executor drops SLURM_CONF.
ip link set lo up && ip address add 127.0.0.2/8 dev lo && mount --bind "$state/etc" /etc/slurm || exit 77
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" --pid-file "$state/munge.pid" \
    --log-file "$state/munge.log" --seed-file "$state/munge.seed" || exit 77
slurmctld -D >"$state/slurmctld.log" 2>&1 &
slurmd -D >"$state/slurmd.log" 2>&1 &

for _ in {1..30}; do
    if [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]; then
        "$@"
        exit
    fi
    sleep 1
done
exit 77
