name: Tests

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      CHROMIUM: google-chrome
      # Pushes test the pinned versions. The weekly run finds what a newer release has broken.
      NEWEST: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v4
        with:
          node-version-file: package.json
      - name: Allow the user namespaces that confine students' code
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - name: Move to the newest dependencies
        if: env.NEWEST == 'true'
        run: make upgrade && git diff --unified=0 requirements.txt
      - run: .ci/run
