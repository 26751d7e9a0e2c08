name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  all-checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  tests:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Install the GNU tools that the transcripts use
        if: runner.os == 'macOS'
        run: |
          brew install bash coreutils findutils gawk gnu-sed grep
          echo "$(brew --prefix bash)/bin" >>"$GITHUB_PATH"
          for tool in coreutils findutils gawk gnu-sed grep; do
            echo "$(brew --prefix "$tool")/libexec/gnubin" >>"$GITHUB_PATH"
          done
      - run: cargo test --locked --workspace --no-fail-fast

  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          working-directory: tests/sample
          against: HEAD~
