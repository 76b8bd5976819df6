"""Machines that are network namespaces, joined by a bridge that leads nowhere else."""

import os
import subprocess

# Others need a namespace in which they are root.
IS_ROOT = os.geteuid() == 0


class Network:
    def __init__(self) -> None:
        self._holders: list[subprocess.Popen[bytes]] = []
        self._switch = self._hold(["unshare", "--net", *([] if IS_ROOT else ["--map-root-user"])])
        self._ip(self._switch, "link add bridge0 up type bridge")

    def add_machine(self, address: str) -> list[str]:
        """Returns the words that run a command there."""
        machine = self._hold([*self._switch, "unshare", "--net"])
        peer = f"peer name eth0 netns {self._holders[-1].pid}"
        self._ip(self._switch, f"link add {address} up master bridge0 type veth {peer}")
        self._ip(machine, f"address add {address}/24 dev eth0")
        self._ip(machine, "link set eth0 up")
        return machine

    def unplug(self, address: str) -> None:
        self._ip(self._switch, f"link set {address} nomaster")

    def close(self) -> None:
        for holder in self._holders:
            holder.communicate()

    def _hold(self, unshare: list[str]) -> list[str]:
        """A namespace lasts while a process is in it, and this one ends with its input."""
        holder = subprocess.Popen(
            [*unshare, "sh", "-c", "echo && exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._holders.append(holder)
        if not (holder.stdout and holder.stdout.readline()):
            raise PermissionError("this machine does not allow user and network namespaces")
        as_its_root = [] if IS_ROOT else ["--user", "--preserve-credentials"]
        return ["nsenter", f"--target={holder.pid}", "--net", *as_its_root]

    @staticmethod
    def _ip(place: list[str], words: str) -> None:
        subprocess.run([*place, "ip", *words.split()], check=True)
