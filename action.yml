name: Bowsprit semver
description: Says whether a pull request's change to CRDs or Go packages is major, minor or patch, and why.

inputs:
  base:
    description: The revision to compare with. Its merge base with head is what counts.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  head:
    description: The revision to judge.
    default: ${{ github.event.pull_request.head.sha || github.sha }}
  repo:
    description: The checkout, which needs its whole history (fetch-depth 0).
    default: .
  paths:
    description: Files, folders or globs to look at, one a line. The default is all of them.
  go:
    description: Set to true to compare the exported Go API too. It needs no Go toolchain.
    default: "false"
  ignore-generated:
    description: Set to true to leave out findings in generated Go files.
    default: "false"
  rules:
    description: Other bumps for rules, one a line, as in enum-value-added=major.
  alpha:
    description: The highest bump that a change to an alpha version earns.
    default: major
  fail-on:
    description: Fail at this bump or a higher one. The step always fails when it cannot assess.

outputs:
  bump:
    description: major, minor or patch.
    value: ${{ steps.semver.outputs.bump }}
  report:
    description: The path of the report in JSON.
    value: ${{ steps.semver.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 26

    - name: Build Bowsprit
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [ ! -f dist/src/cli/main.js ]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi

    - id: semver
      name: Compare the APIs
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        REPO: ${{ inputs.repo }}
        PATHS: ${{ inputs.paths }}
        GO: ${{ inputs.go }}
        IGNORE_GENERATED: ${{ inputs.ignore-generated }}
        RULES: ${{ inputs.rules }}
        ALPHA: ${{ inputs.alpha }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        options=("--repo=$REPO" "--alpha=$ALPHA" ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        switch() {
          case "$2" in
            true | True | TRUE) options+=("--$1") ;;
            false | False | FALSE | "") ;;
            *) echo "The input $1 must be true or false." >&2 && exit 2 ;;
          esac
        }
        switch go "$GO"
        switch ignore-generated "$IGNORE_GENERATED"
        while read -r path; do options+=(${path:+"--path=$path"}); done <<<"$PATHS"
        while read -r rule; do options+=(${rule:+"--rule=$rule"}); done <<<"$RULES"
        semver() {
          node "$GITHUB_ACTION_PATH/dist/src/cli/main.js" semver "${options[@]}" --format "$1" -- "$BASE" "$HEAD"
        }

        # The log repeats the pull request's text, which must not act as a workflow command.
        token=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT

        report="$RUNNER_TEMP/bowsprit-semver-$token.json"
        semver json >"$report" 2>/dev/null || true
        if [ -s "$report" ]; then
          echo "report=$report" >>"$GITHUB_OUTPUT"
          echo "bump=$(node -p 'require(process.argv[1]).bump ?? ""' "$report")" >>"$GITHUB_OUTPUT"
        fi
        semver markdown | tee -a "$GITHUB_STEP_SUMMARY"
