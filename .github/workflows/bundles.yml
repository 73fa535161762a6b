# It has never been run, and neither the Windows nor the macOS application has ever been built. Nothing is signed.
name: Applications
on: workflow_dispatch
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && xargs -a packaging/debian-packages.txt sudo apt-get install -y
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - run: uv run --no-dev --group bundle packaging/build.py
      # An artifact would lose permissions and links, so they are packed first.
      - if: runner.os == 'Linux'
        run: tar -C dist -czf dist/mvs-studio-linux.tar.gz mvs-studio
      - if: runner.os == 'macOS'
        run: ditto -c -k --keepParent "dist/MVS Studio.app" dist/mvs-studio-macos.zip
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist/mvs-studio-*
