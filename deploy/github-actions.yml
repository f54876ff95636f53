# For .github/workflows. It passes actionlint, and is untested on GitHub.
name: passblame
on: [push]
permissions:
  # In a private repository, the upload reads the workflow's run.
  actions: read
  contents: read
  security-events: write

jobs:
  sweep:
    runs-on: ubuntu-latest
    container:
      # Your build of the Dockerfile.
      image: ${{ vars.PASSBLAME_IMAGE }}
      # GitHub replaces the entry point, so process 1 comes from --init.
      options: --user root --init
    env:
      # Such as grpcs://passblame.example.com:50151. Without one, the job does the work.
      PASSBLAME_SERVER: ${{ vars.PASSBLAME_SERVER }}
      PASSBLAME_TOKEN: ${{ secrets.PASSBLAME_TOKEN }}
      SWEEP: ci-${{ github.run_id }}
    steps:
      - uses: actions/checkout@v6
      - run: passblame sweep corpus --name "$SWEEP" --known known.txt --label "commit=$GITHUB_SHA"
      - if: ${{ !cancelled() }}
        run: |
          passblame report "$SWEEP" --known known.txt --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          passblame report "$SWEEP" --known known.txt --format sarif > passblame.sarif || true
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: passblame.sarif
