# The GitHub App's manifest. An installation keeps its old permissions until its owner accepts new
# ones, so this asks for everything that any feature needs.
name: Bowsprit
description: Pull-request chat-ops with OWNERS approval, test commands and API labels
public: false

default_permissions:
  actions: write # rerun, dispatch, cancel and release workflow runs
  checks: write # the gate and the other reports
  contents: write # read OWNERS and config; merge and backport
  issues: write # receive comments; commands on issues
  members: read # who belongs to the organization and its teams
  merge_queues: read # report the gate on a merge group
  metadata: read
  pull_requests: write # comments, labels, reactions and review requests
  statuses: read # other CI systems' results
  workflows: write # merge and backport changes under .github/workflows

default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - label
  - member
  - membership
  - merge_group
  - organization
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push
  - repository
  - status
  - workflow_run
