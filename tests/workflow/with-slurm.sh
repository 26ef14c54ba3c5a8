#!/usr/bin/env bash
# Runs a command, as root, against a one-node Slurm that listens on loopback and ends with it.
#   with-slurm.sh COMMAND [ARGUMENT]...
set -euo pipefail

# Told not to listen on every address, Slurm listens on the one that the host's name has.
node=$(hostname -s)
if ! getent ahostsv4 "$(hostname)" | head -n 1 | grep -q '^127\.'; then
  echo "The name $(hostname) must resolve to a loopback address (see /etc/hosts)." >&2
  exit 1
fi

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
stop() {
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
export SLURM_CONF=$state/slurm.conf

# Free ports, so that no other Slurm on this machine is ever addressed.
read -r controller_port node_port < <(python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in held))')

mkdir "$state"/{controller,node,bin}
cat >"$SLURM_CONF" <<END
ClusterName=demur
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny

SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=$controller_port
SlurmctldPidFile=$state/controller.pid
StateSaveLocation=$state/controller
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0

SlurmdPort=$node_port
SlurmdPidFile=$state/node.pid
SlurmdSpoolDir=$state/node
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none

# A node of the size that jobs may ask for, whatever this machine has.
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000
PartitionName=all Nodes=$node Default=YES
END
trap stop EXIT

# Within a job, Snakemake drops SLURM_CONF before it calls srun.
printf '#!/usr/bin/env bash\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" \
  >"$state/bin/srun"
chmod +x "$state/bin/srun"
export PATH=$state/bin:$PATH

start() {
  "$@" >>"$state/daemons.log" 2>&1 &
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
is_idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; }

mungekey --create --keyfile="$state/munge.key"
start munged --foreground --socket="$state/munge.socket" --key-file="$state/munge.key" \
  --pid-file="$state/munge.pid" --seed-file="$state/munge.seed"
await test -S "$state/munge.socket"
start slurmctld -D
start slurmd -D
await is_idle
"$@"
