# A workflow that a Bowsprit job can dispatch. Copy it to .github/workflows/unit.yml on the default
# branch, change the last step, and declare the job in .github/bowsprit.yml:
#
#   jobs:
#     - { name: unit, workflow: unit.yml }
#
# It runs a pull request's code in the default branch's name. So give it no secrets, no environment
# and no more permissions, and only runners that are thrown away after each job.
name: Bowsprit job

# Bowsprit finds the run by this id when GitHub's answer is lost.
run-name: ${{ inputs.title }} (${{ inputs.id }})

on:
  workflow_dispatch:
    inputs:
      id:
        description: Bowsprit's id for this run
        required: true
      title:
        description: The job and its pull request
        required: true
      env:
        description: The job's environment, as JSON
        required: true
      token:
        description: Lets a job that has children hand over to them

permissions:
  contents: read

# Otherwise a pull request could write to the cache that the default branch's workflows restore.
cache-mode: read

jobs:
  job:
    runs-on: ubuntu-latest
    steps:
      # Inputs come from the event's file. Through `env:` the token would be logged unmasked.
      - name: Set the environment
        run: |
          token=$(jq -r '.inputs.token // ""' "$GITHUB_EVENT_PATH")
          if [ -n "$token" ]; then echo "::add-mask::$token"; fi
          mkdir -p "$RUNNER_TEMP/artifacts"
          jq -r --arg mark "$(openssl rand -hex 16)" --arg artifacts "$RUNNER_TEMP/artifacts" '
            (.inputs.env | fromjson) + { BOWSPRIT_TOKEN: (.inputs.token // ""), ARTIFACTS: $artifacts }
            | to_entries[] | "\(.key)<<\($mark)\n\(.value)\n\($mark)"
          ' "$GITHUB_EVENT_PATH" >> "$GITHUB_ENV"

      # This is `bowsprit checkout`, as your own Bowsprit serves it.
      - name: Check out the base with the pull request and its dependencies merged in
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          curl --fail --silent --show-error --retry 5 --output "$RUNNER_TEMP/checkout.mjs" "$BOWSPRIT_URL/jobs/checkout.mjs"
          node "$RUNNER_TEMP/checkout.mjs"

      - name: Test
        run: make test
