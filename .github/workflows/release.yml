name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: 2_28
          args: --release --out wheels

      - name: Install the wheel, and run the sample
        run: |
          python3 -m venv installed
          installed/bin/pip install wheels/*.whl
          installed/bin/ose-verify check --manifest tests/sample/ose-verify.toml
          installed/bin/ose-verify test --manifest tests/sample/ose-verify.toml

      - name: Hold the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(installed/bin/ose-verify --version)" = "ose-verify ${GITHUB_REF_NAME#v}"

      - name: Pack the same command as an archive
        run: |
          name=ose-verify-$TARGET
          mkdir dist "$name"
          cp installed/bin/ose-verify README.md CHANGELOG.md LICENSE-* "$name"
          tar -czf "dist/$name.tar.gz" "$name"
          cp wheels/*.whl dist

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  crates:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/package dist
      - uses: actions/upload-artifact@v4
        with:
          name: crates
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [build, crates]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: |
          (cd dist && sha256sum -- * >../SHA256SUMS)
          awk '/^## / { entries++; next } entries == 1' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file notes.md dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
