# See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, valkey.yaml, web.yaml, worker.yaml]
images:
  - name: bowsprit
    newName: registry.example.com/bowsprit # where you pushed it
    newTag: 0.1.0
