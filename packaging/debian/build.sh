#!/usr/bin/env bash
# Makes a Debian package in a build folder that has the prefix /usr, and prints its path.
#
#   build.sh BUILD_FOLDER FLINK_JAR
set -euo pipefail
umask 022
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
jar=$(realpath "$2")

# Linked statically, or compiled in from their headers.
bundled=(libre2-dev cppzmq-dev libcapnp-dev libcctz-dev libcli11-dev
  libfast-float-dev libfmt-dev liblz4-dev libsimdjson-dev liburing-dev libutfcpp-dev
  libxxhash-dev)

version=$(pkg-config --modversion "$build/meson-private/headwater.pc")
: "${SOURCE_DATE_EPOCH:=$(git -C "$here" log -1 --format=%ct 2>/dev/null || date +%s)}"
export SOURCE_DATE_EPOCH

# Debian's tools expect to work beside a folder named debian.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
tree=debian/headwater
documents=$tree/usr/share/doc/headwater
mkdir -p $tree/DEBIAN
cp "$here/control" debian/

install_files() {
  meson install -C "$build" --no-rebuild --quiet --strip --destdir "$PWD/$tree"
  find $tree -name '*.so*' -type f -exec chmod 644 {} +
  install -D -m 644 -t $tree/usr/share/java "$jar"
  gzip -9n $tree/usr/share/man/man1/*
  # Debian's zsh has a folder of its own for packages.
  mv $tree/usr/share/zsh/{site-functions,vendor-completions}
}

write_documents() {
  local package
  cp "$here/copyright" $documents/
  for package in "${bundled[@]}"; do
    printf '\n======== %s ========\n\n' "$package"
    cat "/usr/share/doc/$package/copyright"
  done >>$documents/copyright

  printf 'headwater (%s) unstable; urgency=medium\n\n  * Headwater %s.\n\n -- %s  %s\n' \
    "$version" "$version" "$(sed -n 's/^Maintainer: //p' debian/control)" \
    "$(date -uR -d "@$SOURCE_DATE_EPOCH")" >debian/changelog
  gzip -9n <debian/changelog >$documents/changelog.gz
}

write_control_files() {
  local binaries sources
  echo "libheadwater ${version%%.*} headwater (>= $version)" >$tree/DEBIAN/shlibs
  echo 'activate-noawait ldconfig' >$tree/DEBIAN/triggers
  (cd $tree && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

  mapfile -t binaries < <(find $tree/usr/{bin,lib} -type f \( -executable -o -name '*.so*' \))
  dpkg-shlibdeps -xheadwater --warnings=0 "${binaries[@]}"
  # shellcheck disable=SC2016 # these are dpkg's variables
  sources=$(dpkg-query -W -f '${source:Package} (= ${source:Version}), ' "${bundled[@]}")
  dpkg-gencontrol -P$tree "-Vbundled:Sources=$sources"
}

install_files
write_documents
write_control_files
package=$build/headwater_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group --build $tree "$package" >/dev/null
echo "$package"
