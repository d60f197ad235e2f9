# Where jobs may run besides GitHub Actions. This is the operator's file: name it in
# BOWSPRIT_EXECUTORS. docs/executors.md describes every key.

clusters:
  # A repository uses it as `kubernetes: { cluster: ci, pod: ... }`.
  - name: ci
    repos: [acme/*]
    namespace: bowsprit-jobs
    # Leave this out to use the cluster that Bowsprit runs in.
    # kubeconfig: /etc/bowsprit/ci.kubeconfig
    allow:
      # A pull request's code can read whatever is listed here.
      configMaps: [go-proxy]
    # Replaces these fields in every pod.
    pod:
      nodeSelector: { pool: ci }

endpoints:
  # A repository uses it as `endpoint: jenkins`.
  - name: jenkins
    repos: [acme/widgets]
    url: https://ci.example.com/bowsprit/start
    statusUrl: https://ci.example.com/bowsprit/status
    cancelUrl: https://ci.example.com/bowsprit/cancel
    # The environment variable that holds the signing secret.
    secretEnv: JENKINS_SECRET
