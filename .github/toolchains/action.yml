name: Toolchains
description: The oldest release series of each language that deckwatch supports

runs:
  using: composite
  steps:
    - run: |
        rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
        rustup default 1.95
      shell: bash
    - uses: actions/setup-python@v6
      with:
        python-version: "3.10"
    - uses: actions/setup-node@v6
      with:
        node-version: "20"
    - uses: actions/setup-java@v5
      with:
        distribution: temurin
        java-version: "17"
    - uses: actions/setup-dotnet@v5
      with:
        dotnet-version: "10.0.x"
