apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - replicas.yaml
  - services.yaml
  - disruption-budget.yaml
images:
  # Set newName to where you pushed the image.
  - name: formwork
    newName: registry.example.com/formwork
    newTag: 0.1.0
