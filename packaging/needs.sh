# shellcheck shell=bash
# What the steps of ./dev need, and how it is installed. They call these from the checkout's root.

need() {
  local missing=() package sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "dev: this is not Debian; make sure that you have the likes of: ${missing[*]}" >&2
    return 0
  fi
  echo "dev: installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

need_library_tools() {
  need g++ meson ninja-build pkg-config ccache ca-certificates tzdata capnproto libcapnp-dev \
    libzmq3-dev cppzmq-dev liburing-dev bison libre2-dev libcctz-dev libfmt-dev \
    libxxhash-dev liblz4-dev libutfcpp-dev libcli11-dev libsimdjson-dev libfast-float-dev zlib1g-dev \
    libsqlite3-dev librdkafka-dev libnats-dev libmosquitto-dev libavro-dev libcurl4-openssl-dev \
    libmicrohttpd-dev
}

# What Meson looks for when it builds the tests, and the parser that they read metrics with.
need_test_libraries() {
  need libgtest-dev libgmock-dev libcsv-dev python3-pytest python3-prometheus-client
}

# tests/system/bus/servers.py fetches Kafka with Maven, and builds a current NATS with Go.
need_bus_servers() {
  need nats-server mosquitto openssl
  need_java
  need_go
}

need_java() {
  command -v javac >/dev/null || need openjdk-17-jdk-headless
  command -v mvn >/dev/null || need maven
}

# Sets FLINK_HOME to a Flink 2.2, unless it names one of your own.
need_flink() {
  need_java
  [ -z "${FLINK_HOME:-}" ] || return 0
  python_with flink bindings/flink/standalone/requirements.txt --no-deps
  FLINK_HOME=$(echo "$PWD"/build/venv-flink/lib/python*/site-packages/pyflink)
  export FLINK_HOME
}

need_test_tools() {
  need git python3-selenium chromium chromium-driver python3-prov graphviz python3-confluent-kafka \
    python3-paho-mqtt python3-avro abigail-tools postgresql curl
  need_bus_servers
  python_with subscriber examples/python/requirements.txt
  export HEADWATER_PYTHON=$PWD/build/venv-subscriber/bin/python
}

need_package_tools() {
  need dpkg-dev cmake mandoc bash-completion zsh fish
}

need_sanitizers() {
  need_library_tools
  need_test_libraries
  need clang-22 libclang-rt-22-dev llvm-22 # the last for llvm-symbolizer
}

need_lint_tools() {
  need git clang-22 clang-format-14 clang-tidy-22 shellcheck
  python_with lint .ci/requirements.txt
}

need_rust() {
  command -v cargo >/dev/null || need cargo-web rustc-web rustfmt-web rust-web-clippy
  local oldest
  oldest=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' bindings/{rust,*/*}/Cargo.toml | sort -V |
    tail -n 1)
  # Debian's newer Rust replaces its older one, which is not for us to decide.
  if ! printf '%s\n' "$oldest" "$(rustc --version | cut -d' ' -f2)" | sort --check=quiet -V; then
    echo "dev: Rust $oldest or later is needed; use rustup, or install cargo-web and rustc-web" >&2
    return 1
  fi
  need bindgen libclang1-14 libclang-common-14-dev
  export CARGO_TARGET_DIR=$PWD/build/cargo
}

need_go() {
  command -v go >/dev/null || need golang-go
  local tools
  tools=$(packaging/go-toolchain.sh)
  PATH=$tools:$PATH
}

# python_with NAME REQUIREMENTS [PIP OPTION...]: makes the environment build/venv-NAME.
python_with() {
  local venv=build/venv-$1
  cmp -s "$2" "$venv/requirements.txt" && return
  need python3-venv
  python3 -m venv "$venv"
  "$venv/bin/pip" install -q --disable-pip-version-check -r "$2" "${@:3}"
  cp "$2" "$venv/requirements.txt"
}
