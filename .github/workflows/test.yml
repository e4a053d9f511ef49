# Runs every check of the project on each push to main and each pull request.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # Debian, because Ubuntu packages Chromium and Firefox only as snaps. One test creates a network namespace.
    container:
      image: rust:1.95-bookworm
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined --shm-size 1g
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the linters and micromamba
        run: |
          rustup component add clippy rustfmt
          curl --proto '=https' -fsSL https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64 -o /usr/local/bin/micromamba
          chmod +x /usr/local/bin/micromamba
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
