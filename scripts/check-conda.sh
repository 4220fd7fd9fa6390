#!/bin/sh
# usage: check-conda.sh TARBALL VERSION
# Builds the conda package in build/conda, and uses it from an environment of its own.
set -eu

channel=$PWD/build/conda
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset MAKEFLAGS DESTDIR PREFIX

rm -rf "$channel"
ANYPROF_TARBALL=$PWD/$1 ANYPROF_VERSION=$2 "$TOOLS-conda/bin/rattler-build" build \
    --recipe packaging/conda --channel conda-forge --output-dir "$channel"
# With a cache of its own, which cannot hold an earlier build of the same name.
CONDA_PKGS_DIRS=$work/cache micromamba create -q -y -p "$work/environment" --override-channels \
    -c "file://$channel" -c conda-forge anyprof
scripts/check-installed.sh "$work/environment"
echo "$(find "$channel" -name 'anyprof-*.conda') installs and works."
