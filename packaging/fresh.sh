#!/usr/bin/env bash
# Runs the README's commands on the last commit, in a minimal Debian 12, as a user who has sudo.
# The system is made in FOLDER and kept, with what was installed and built in it, for the next run.
#
#   fresh.sh FOLDER [COMMAND]
#
# Its mounts and processes are in namespaces of their own, and none of the host's folders is mounted
# in it, so FOLDER can be deleted at any time.
set -euo pipefail
system=$(realpath -m "${1:?usage: fresh.sh FOLDER [COMMAND]}")
command=${2:-./dev demo && ./dev test}
home=/home/tester

# How this machine reaches the package registries. Nothing else of its environment goes in.
registry_variables='(https?|no)_proxy|(HTTPS?|NO)_PROXY|PIP_(EXTRA_)?INDEX_URL|GO(PROXY|SUMDB)'
registry_files=(.cargo/config.toml .config/go/env .config/pip/pip.conf .m2/settings.xml)
network_files=(/etc/hosts /etc/resolv.conf /etc/pip.conf /usr/local/share/ca-certificates)

debian_sources() {
  # shellcheck disable=SC2016 # these are apt's variables
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
    grep -E ' bookworm(-updates|-security)? ' | sort -u
}

bootstrap() {
  if [ -n "$(ls -A "$system" 2>/dev/null)" ]; then
    echo "fresh.sh: $system is neither empty nor a system that this script finished making" >&2
    exit 2
  fi
  debootstrap --variant=minbase --include=git,sudo bookworm "$system" \
    "$(debian_sources | awk '$3 == "bookworm" { print $2; exit }')"
  debian_sources >"$system/etc/apt/sources.list"
  # Packages must not start their servers, as the network is the host's.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$system/usr/sbin/policy-rc.d"
  echo LANG=C.UTF-8 >"$system/etc/default/locale"
  chroot "$system" useradd --create-home --shell /bin/bash tester
  echo 'tester ALL=(ALL) NOPASSWD: ALL' >"$system/etc/sudoers.d/headwater"
}

copy_settings() {
  local file
  for file in "${network_files[@]}"; do
    [ ! -e "$file" ] || cp -RL --parents "$file" "$system"
  done
  apt-config dump Acquire::http Acquire::https >"$system/etc/apt/apt.conf.d/50host"
  for file in "${registry_files[@]}"; do
    [ ! -e "$HOME/$file" ] || (cd "$HOME" && cp -L --parents "$file" "$system$home")
  done
  env | grep -E "^($registry_variables)=" >"$system/etc/environment" || true
  chroot "$system" chown -R tester: "$home"
}

# Not with chroot, under which the kernel denies Chromium the namespaces for its sandbox.
enter() {
  mount --bind "$system" "$system"
  cd "$system"
  mount -t proc proc proc
  mount -t sysfs -o ro sysfs sys
  mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
  mount -t tmpfs tmpfs dev/shm
  pivot_root . mnt
  hash -r
  umount --lazy /mnt
}

if [ $$ != 1 ]; then
  sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo --preserve-env "HOME=$HOME")
  git -C "$(dirname "$0")/.." bundle create --quiet - HEAD |
    "${sudo[@]}" unshare --mount --pid --kill-child --mount-proc "$0" "$system" "$command"
  exit
fi

[ -f "$system/etc/sudoers.d/headwater" ] || bootstrap </dev/null
cat >"$system$home/commit.bundle"
copy_settings
enter
su --login tester --command "set -e
  [ -d headwater ] || git init --quiet --initial-branch main headwater
  cd headwater
  git fetch --quiet ../commit.bundle HEAD
  git reset --quiet --hard FETCH_HEAD
  git log -1 --format='Trying %h, %s'
  $command" </dev/null
