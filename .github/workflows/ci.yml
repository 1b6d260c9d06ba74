# This workflow passes actionlint, and has never been run. docs/contributing.md says what publishing needs.
name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  every-suite:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # The tests were written on Debian 12, with its Chromium and Wine. DSH's sandbox needs namespaces of its own.
      image: node:24-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          # One suite builds an earlier release from the history.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # The suites need the DSH that is pinned for Linux. Elsewhere, the manual's install commands and the command are tested.
  install:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, shell: powershell }
          - { os: windows-latest, shell: cmd }
          - { os: macos-latest, shell: bash }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm install --global @deepseek-ai/dsh
      - run: npm run install-plugin web headless
      - run: npm run install-command
      - run: dsh-recall list
      - run: node test/release/smoke.mjs .

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [every-suite, install]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - run: npm ci
      - name: Point the package at this repository, as provenance and the plugin markets demand
        run: |
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm pkg set repository.type=git "repository.url=git+$url.git" "homepage=$url#readme" "bugs.url=$url/issues"
      - name: Pack under a name with no version, so that a link to the latest release lasts
        run: mv "$(npm run -s tarball)" dsh-recall-kit.tgz
      - name: Publish
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./dsh-recall-kit.tgz --provenance --access public
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - run: gh release create "$GITHUB_REF_NAME" dsh-recall-kit.tgz --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
