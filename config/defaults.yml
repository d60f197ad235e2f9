# What an empty .github/bowsprit.yml means. Generated from the features by `npm run generate`.
takeover:
  enabled: true
  from: []
  results: []
waivers: []
approve:
  enabled: true
  survivesPush: areas
  authorApproves: true
  issueRequired: false
lgtm:
  enabled: true
hold:
  enabled: true
trust:
  enabled: true
  apps: []
ownersLabels:
  enabled: true
policyFiles:
  enabled: true
assign:
  enabled: true
reviewers:
  enabled: true
  count: 2
  maxCount: 10
  useApprovers: true
  skipBusy: false
  ignoreAuthors: []
labels:
  enabled: true
  prefixes:
    - area
    - committee
    - kind
    - language
    - priority
    - sig
    - triage
    - wg
  additional: []
  membersOnly:
    - triage/accepted
  restricted: []
  openMergeLabels: []
helpWanted:
  enabled: true
  guidelines: ''
lifecycle:
  enabled: true
retitle:
  enabled: true
  allowClosed: false
milestone:
  enabled: true
  teams: []
size:
  enabled: true
  s: 10
  m: 30
  l: 100
  xl: 500
  xxl: 1000
wip:
  enabled: true
dco:
  enabled: false
  matchAuthor: true
  skipMembers: false
releaseNotes:
  enabled: false
override:
  enabled: true
  users: []
  teams: []
  rootApprovers: false
jobs: []
dependsOn:
  enabled: true
reruns:
  enabled: true
checks:
  enabled: true
  required: []
  optional: []
testCommands:
  enabled: true
testReport:
  enabled: true
  format: prow
semver:
  enabled: true
  label: touched
  labels:
    major: semver:major
    minor: semver:minor
    patch: semver:patch
  paths: []
  go: false
  ignoreGenerated: false
  rules: {}
  alpha: major
  maxBump: {}
tickets:
  enabled: true
  projects: []
  required: false
cherryPick:
  enabled: true
stale:
  enabled: false
  bots: []
  issues:
    daysUntilStale: 90
    daysUntilClose: 30
    label: lifecycle/stale
    staleMessage: ''
    closeMessage: ''
    onlyLabels: []
    exemptLabels: []
    exemptAssignees: []
    exemptMilestones: []
  pulls:
    daysUntilStale: 90
    daysUntilClose: 30
    label: lifecycle/stale
    staleMessage: ''
    closeMessage: ''
    onlyLabels: []
    exemptLabels: []
    exemptAssignees: []
    exemptMilestones: []
    exemptDrafts: false
needsLabels:
  enabled: true
  rules: []
needsRebase:
  enabled: true
mergeRules: []
freeze:
  enabled: true
failingWork:
  enabled: true
gate:
  enabled: true
merge:
  enabled: true
  mode: 'off'
  method: merge
  withoutChecks: false
  maxResultAgeHours: 24
  window:
    start: 20
    floor: 3
    ceiling: 50
  priority: []
pages:
  enabled: true
