# A tag such as v0.1.0 builds a wheel and a bare binary for each platform, and tries the wheel there.
# Publishing needs the `release` environment: a trusted publisher on PyPI, and CARGO_REGISTRY_TOKEN.
# Each step passes over what is published already, so a release that failed can be run again.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, target: x86_64-unknown-linux-gnu, linux: "2_28"}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, linux: "2_28"}
          - {os: ubuntu-latest, target: x86_64-unknown-linux-musl, linux: musllinux_1_2}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, linux: musllinux_1_2}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: macos-15-intel, target: x86_64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python .ci/prepare_release.py "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_REF_NAME"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.linux }}
          args: --profile dist --out dist
      - name: Try the wheel
        if: ${{ !endsWith(matrix.target, 'musl') }}
        run: |
          python -m pip install dist/*.whl
          test "$(callsheet --version)" = "callsheet ${GITHUB_REF_NAME#v}"
          .ci/try-install callsheet
      - name: Try the wheel on Alpine
        if: ${{ endsWith(matrix.target, 'musl') }}
        run: >
          docker run --rm --volume "$PWD:/source:ro" python:3.11-alpine sh -c
          'apk add bash && pip install /source/dist/*.whl && /source/.ci/try-install callsheet'
      - name: Pack the binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mkdir package
          cp wheel/*.data/scripts/callsheet* LICENSE-* crates/production/words/LICENSE-* package
          cp crates/production/words/README.md package/LICENSE-WORDS.md
          chmod +x package/callsheet*
          tar -czf "callsheet-$TARGET.tar.gz" -C package .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          overwrite: true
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
      - run: python3 .ci/prepare_release.py "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_REF_NAME"
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: target/built
      - run: pipx run maturin sdist --out target/built/dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/built/dist
          skip-existing: true
      - name: Publish the crates
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
        run: |
          missing=()
          for crate in $(cargo metadata --no-deps --format-version 1 | jq --raw-output '.packages[].name'); do
            cargo info --registry crates-io "$crate@${GITHUB_REF_NAME#v}" >/dev/null || missing+=(--package "$crate")
          done
          ((${#missing[@]} == 0)) || cargo publish --locked --allow-dirty "${missing[@]}"
      - name: Publish the binaries
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null || gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md
          gh release upload --clobber "$GITHUB_REF_NAME" target/built/*.tar.gz
