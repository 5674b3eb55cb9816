# Sourced by ./run and ./test: keeps .venv in step with the pinned versions.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$root/.venv/bin
pins=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)

is_installed() { [ "$(cat "$root/.venv/installed-$1" 2>/dev/null)" = "$pins $root" ]; }
mark_installed() { echo "$pins $root" >"$root/.venv/installed-$1"; }

make_environment() {
  [ -x "$bin/pip" ] && return
  for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$python" -m venv "$root/.venv"
      return
    fi
  done
  echo "text2sql needs Python 3.11 or later. Install it, or name it in PYTHON." >&2
  exit 2
}

# uv is many times faster. pip is the fallback, because only pip reads a pip.conf that names a mirror.
install() {
  make_environment
  [ -x "$bin/uv" ] || "$bin/pip" install --quiet --disable-pip-version-check uv==0.13.15 2>/dev/null || true
  (
    cd "$root"
    "$bin/uv" pip install --quiet --python "$bin/python" --constraint constraints.txt "$@" ||
      "$bin/pip" install --quiet --disable-pip-version-check --constraint constraints.txt "$@"
  ) >&2
}
