#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image.
set -euo pipefail
source_folder=/autograder/source
if [ -f "$(dirname "$0")/assignment.toml" ]; then
  source_folder=$(cd "$(dirname "$0")" && pwd)
fi
cd "$source_folder"
export PATH="$PATH:$HOME/.cargo/bin" RJUDGE_CACHE_DIR="$source_folder/cache"

chmod +x rjudge
if ! ./rjudge --version; then
  echo "This rjudge does not run on this image. Choose a newer base image, or pack again with --binary." >&2
  exit 1
fi

if ! command -v cc || ! command -v c++ || ! command -v curl; then
  if command -v apt-get; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends build-essential ca-certificates curl
  else
    dnf install --assumeyes gcc gcc-c++ glibc-static libstdc++-static curl
  fi
fi
if ! command -v rustc; then
  curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs |
    sh -s -- -y --no-modify-path --profile minimal --component clippy,rustfmt --default-toolchain @RELEASE@
fi
if ! clippy-driver --version || ! rustfmt --version; then
  rustup component add clippy rustfmt || echo "A problem whose [rules] need clippy or rustfmt cannot be graded."
fi

# Makes the tests now instead of for every submission. An image may be built where no sandbox can start.
mkdir -p nothing
./rjudge check assignment.toml nothing --min-score 0 || echo "The tests will be made for each submission instead."
