# shellcheck shell=bash
# Fresh Debian systems in folders, for the checks of installing. These need to be root.

# shellcheck source=/dev/null
own_release=$(source /etc/os-release && echo "$VERSION_CODENAME")

# make_root RELEASE FOLDER, from the mirror that this machine uses.
make_root() {
  local mirror
  install_missing root
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $own_release" | sort -u | sed -n 1p)
  debootstrap --variant=minbase "$1" "$2" "$mirror" >/dev/null
  cp /etc/hosts /etc/resolv.conf "$2/etc"
}

# in_root FOLDER COMMANDS runs them in that system's /job. The mounts end with the commands.
in_root() {
  # shellcheck disable=SC2016
  unshare --mount --mount-proc="$1/proc" \
    sh -c 'mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys" && exec chroot "$0" "$@"' "$1" \
    env -i PATH=/job/venv/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root \
    bash -euo pipefail -c "cd /job; $2"
}
