#!/bin/sh
# usage: check-deb.sh TARBALL VERSION
# Builds the Debian package in build/deb, runs lintian, and then installs, uses and removes it.
set -eu

version=$2
scripts=$PWD/scripts
# Whoever builds the package answers for it.
builder="${DEBFULLNAME:-$(git config user.name || id -un)} <${DEBEMAIL:-$(git config user.email ||
    echo "$(id -un)@$(uname -n)")}>"
unset MAKEFLAGS DESTDIR PREFIX

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
    as_root apt-get -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
}

rm -rf build/deb
mkdir -p build/deb
tar -xzf "$1" -C build/deb
cd "build/deb/anyprof-$version"
cp -R packaging/debian .
BUILDER=$builder perl -pi -e 's/\@BUILDER\@/$ENV{BUILDER}/' debian/control
cat >debian/changelog <<END
anyprof ($version) unstable; urgency=medium

  * See CHANGELOG.md.

 -- $builder  $(date -R)
END
dpkg-buildpackage --no-sign
cd ..
# The project has no licence, so there is nothing to put in a copyright file.
lintian --fail-on error,warning --suppress-tags no-copyright-file,no-debian-copyright-in-source \
    ./*.changes

if dpkg-query -W -f '${db:Status-Status}' anyprof 2>/dev/null | grep -qx installed; then
    echo "$0: the package is built, but not tried, as anyprof is installed already" >&2
    exit 1
fi
trap 'apt_get purge anyprof' EXIT
apt_get install ./anyprof_*.deb
"$scripts/check-installed.sh" /usr
echo "$PWD/$(echo anyprof_*.deb) installs and works."
