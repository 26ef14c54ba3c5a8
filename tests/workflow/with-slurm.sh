#!/usr/bin/env bash
# Runs a command, as root, against a two-node Slurm that listens on loopback and ends with it.
#   with-slurm.sh COMMAND [ARGUMENT]...
# To lose a node, end the process that NODE.power names, beside $SLURM_CONF.
set -euo pipefail
here=$(dirname "$0")
python=$here/../../.venv/bin/python

# Told not to listen on every address, Slurm listens on the one that the host's name has.
host=$(hostname -s)
if ! getent ahostsv4 "$(hostname)" | head -n 1 | grep -q '^127\.'; then
  echo "The name $(hostname) must resolve to a loopback address (see /etc/hosts)." >&2
  exit 1
fi

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
stop() {
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
export SLURM_CONF=$state/slurm.conf

# Free ports, so that no other Slurm on this machine is ever addressed.
read -r controller_port first_port second_port < <("$python" -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(3)]
print(*(each.getsockname()[1] for each in held))')

mkdir "$state"/{controller,first,second,bin}
cat >"$SLURM_CONF" <<END
ClusterName=demur
SlurmUser=root
# A lost node's job starts again once its credential has expired.
AuthInfo=socket=$state/munge.socket,cred_expire=10
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny

SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller_port
SlurmctldPidFile=$state/controller.pid
StateSaveLocation=$state/controller
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=3600

SlurmdPidFile=$state/%n.pid
SlurmdSpoolDir=$state/%n
SlurmdTimeout=15
ReturnToService=2
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none

# Requests are limits. Memory is polled, which takes no cgroups.
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=1
OverTimeLimit=0

# Nodes of the size that jobs may ask for, whatever this machine has. The less busy one gets a job.
SlurmdParameters=config_overrides
NodeName=DEFAULT CPUs=8 RealMemory=64000
NodeName=first NodeHostname=$host NodeAddr=127.0.0.1 Port=$first_port
NodeName=second NodeHostname=$host NodeAddr=127.0.0.1 Port=$second_port
PartitionName=all Nodes=first,second Default=YES LLN=YES MaxTime=24:00:00
EnforcePartLimits=ALL
END
trap stop EXIT

# Within a job, Snakemake drops SLURM_CONF, without which these would look for another cluster.
for name in srun squeue sinfo scontrol sacct sacctmgr sshare; do
  printf '#!/usr/bin/env bash\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v $name)" \
    >"$state/bin/$name"
  chmod +x "$state/bin/$name"
done
export PATH=$state/bin:$PATH

start() {
  "$python" "$here/daemon.py" "$@" >>"$state/daemons.log" 2>&1 &
  daemons+=($!)
}
await() {
  for _ in $(seq 120); do
    "$@" && return
    sleep 0.5
  done
  echo "Slurm did not start:" >&2
  cat "$state/daemons.log" >&2
  exit 1
}
is_idle() { [ "$(sinfo --noheader --format='%D %T' 2>/dev/null)" = '2 idle' ]; }

mungekey --create --keyfile="$state/munge.key"
start munged --foreground --socket="$state/munge.socket" --key-file="$state/munge.key" \
  --pid-file="$state/munge.pid" --seed-file="$state/munge.seed"
await test -S "$state/munge.socket"
start slurmctld -D
for node in first second; do
  start slurmd -D -N "$node"
  echo $! >"$state/$node.power"
done
await is_idle
"$@"
