# shellcheck shell=bash
# What the scripts share: they run in the project's root, and install Debian or Ubuntu packages on demand.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The major version of LLVM to build against.
llvm=${PRANGE_LLVM:-19}
export PATH="$PATH:/usr/lib/llvm-$llvm/bin"

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed: the equivalents of $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq
  if ! as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    >/dev/null; then
    echo "Could not install them. prange needs LLVM 19 or later; PRANGE_LLVM=20 picks another version." >&2
    return 1
  fi
}
