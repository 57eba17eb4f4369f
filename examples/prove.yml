# Copy this to .github/workflows/prove.yml. It fails a pull request whose tests fail, or pass only because they were changed.
name: prove
on: pull_request
permissions:
  contents: read

jobs:
  prove:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The work is measured from the base branch, which a shallow clone lacks.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Wilk
        # Set this variable to the address of a tarball made by "npm pack" in Wilk's repository.
        run: npm install --global "$WILK_TARBALL"
        env:
          WILK_TARBALL: ${{ vars.WILK_TARBALL }}
      - name: Install the project's packages
        run: npm ci
      - name: Prove the pull request
        # The runner is thrown away afterwards, so it needs no sandbox.
        run: wilk prove --no-confirm
