#!/bin/bash
# Gives podman one Debian 12 image with Python, under each name after a FROM in some tasks, where no registry is at hand.
# It is good for timing and testing, and not for scores to publish. It needs root, podman and debootstrap.
#
#     benchmarks/stand_in_images.sh TASKS [ROOT]
#
# ROOT is a system that debootstrap has made, or a place to keep the new one. The mirror is this machine's, or APT_MIRROR.
set -euo pipefail
tasks=${1:?Name a folder of tasks.}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=${2:-$work/root}

if [ ! -x "$root/usr/bin/python3" ]; then
    # shellcheck disable=SC2016
    mirror=${APT_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    debootstrap --variant=minbase --include=ca-certificates,git,python3,python3-pip,python3-pytest,python-is-python3 \
        bookworm "$root" "${mirror:?Run apt-get update, or set APT_MIRROR.}"
fi

# A mirror may be signed by an authority that only this machine knows.
mkdir -p "$work/extra"
cp /etc/ssl/certs/ca-certificates.crt "$work/extra/host.crt"
variables=(PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin PIP_BREAK_SYSTEM_PACKAGES=1)
variables+=({PIP_CERT,SSL_CERT_FILE,GIT_SSL_CAINFO}=/host.crt)
tar -c --exclude='./var/cache/apt/archives/*.deb' -C "$root" . -C "$work/extra" host.crt |
    podman import --quiet --change 'CMD ["/bin/bash"]' "${variables[@]/#/--change=ENV }" - localhost/stand-in

{
    echo python:3.13-slim-bookworm # the image of a sandbox that names none
    find "$tasks" -name Dockerfile -exec awk 'toupper($1) == "FROM" { print $2 ~ /^--/ ? $3 : $2 }' {} +
} | sort -u | xargs -t podman tag localhost/stand-in
