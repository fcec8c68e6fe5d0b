# A tag such as v0.1.0 builds a wheel and a bare binary for each platform, and tries the wheel there.
# Publishing needs the `release` environment: a trusted publisher on PyPI, and CARGO_REGISTRY_TOKEN.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-latest, target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          test "$(callsheet --version)" = "callsheet ${GITHUB_REF_NAME#v}"
          .ci/try-install callsheet
      - name: Pack the binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mkdir package
          cp wheel/*.data/scripts/callsheet* LICENSE-* package
          chmod +x package/callsheet*
          tar -czf "callsheet-$TARGET.tar.gz" -C package .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*.whl
            callsheet-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: target/built
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/built/dist
      - run: cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - run: gh release create "$GITHUB_REF_NAME" target/built/*.tar.gz --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
