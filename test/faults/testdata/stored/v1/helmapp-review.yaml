act: edit its copy, and release the other app
done:
- create HelmApplication/$run-wiki-store
objects:
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmApplication
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    finalizers:
    - helmapplication.application.kubesphere.io
    generation: 1
    labels:
      application.kubesphere.io/app-category-id: v1-helmapp-review
      faults.quintet.dev/run: v1-helmapp-review
      kubesphere.io/workspace: shop
    name: v1-helmapp-review-web
    uid: d19407a2-cc3c-4de5-a2a2-011080f8b82c
  spec:
    name: web
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:31Z"
      message: The app is in the store.
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    latestVersion: 2.0.0
    observedGeneration: 1
    state: active
    statusTime: "2026-12-25T12:25:32Z"
    updateTime: "2026-12-25T12:25:32Z"
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmApplication
  metadata:
    annotations:
      store.quintet.dev/releases: 30ac8c5d52 c87b273115
    creationTimestamp: "2026-12-25T12:25:32Z"
    finalizers:
    - helmapplication.application.kubesphere.io
    generation: 2
    labels:
      application.kubesphere.io/app-category-id: v1-helmapp-review
      application.kubesphere.io/repo-id: repo-helm
      faults.quintet.dev/run: v1-helmapp-review
      kubesphere.io/workspace-origin: shop
    name: v1-helmapp-review-web-store
    uid: aa10ca13-09fe-4005-982b-379f053e3f0e
  spec:
    description: Edited by the administrator
    name: web
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:32Z"
      message: The app is in the store.
      observedGeneration: 2
      reason: Active
      status: "True"
      type: Ready
    latestVersion: 2.0.0
    observedGeneration: 2
    state: active
    statusTime: "2026-12-25T12:25:32Z"
    updateTime: "2026-12-25T12:25:32Z"
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmApplication
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    finalizers:
    - helmapplication.application.kubesphere.io
    generation: 1
    labels:
      application.kubesphere.io/app-category-id: v1-helmapp-review
      faults.quintet.dev/run: v1-helmapp-review
      kubesphere.io/workspace: shop
    name: v1-helmapp-review-wiki
    uid: a9144056-ce40-4b56-bf18-18866c566e34
  spec:
    name: wiki
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:31Z"
      message: The app is in the store.
      observedGeneration: 1
      reason: Active
      status: "True"
      type: Ready
    latestVersion: 1.0.0
    observedGeneration: 1
    state: active
    statusTime: "2026-12-25T12:25:32Z"
    updateTime: "2026-12-25T12:25:32Z"
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmApplication
  metadata:
    annotations:
      store.quintet.dev/releases: 0c4f0b9125
    creationTimestamp: "2026-12-25T12:25:32Z"
    finalizers:
    - helmapplication.application.kubesphere.io
    generation: 1
    labels:
      application.kubesphere.io/app-category-id: v1-helmapp-review
      application.kubesphere.io/repo-id: repo-helm
      faults.quintet.dev/run: v1-helmapp-review
      kubesphere.io/workspace-origin: shop
    name: v1-helmapp-review-wiki-store
    uid: 298564b1-8333-48f6-89f0-c7db5671d4b4
  spec:
    name: wiki
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmApplicationVersion
  metadata:
    annotations:
      store.quintet.dev/checked: 9943149b0ea016a16f8cd27a5c37d6c3
      store.quintet.dev/owner: d19407a2-cc3c-4de5-a2a2-011080f8b82c
      store.quintet.dev/published-at: "2026-12-25T12:25:32.002312895Z"
      store.quintet.dev/published-digest: 424e9e693fb1077295d845e2b198b5713ef03152aebd41900b979ff600dd7aa3
    creationTimestamp: "2026-12-25T12:25:31Z"
    finalizers:
    - helmappversion.application.kubesphere.io
    generation: 2
    labels:
      application.kubesphere.io/app-id: v1-helmapp-review-web
      application.kubesphere.io/repo-id: repo-helm
      faults.quintet.dev/run: v1-helmapp-review
      kubesphere.io/workspace: shop
    name: v1-helmapp-review-web-1.0.0
    ownerReferences:
    - apiVersion: application.kubesphere.io/v1alpha1
      kind: HelmApplication
      name: v1-helmapp-review-web
      uid: d19407a2-cc3c-4de5-a2a2-011080f8b82c
    uid: 9df62402-aa00-4170-8466-13b71d27742e
  spec:
    apiVersion: v2
    data: H4sIAAAAAAAA/ypPTdJ3zkgsKtGrTMzNYaAJMDAwMDAzMQHTBgYG6LSBgakxgg0SNzQ0NzBlUDCgjXNQQWlxSWIRgwHFdqF7boiA6sSCzLDUouLM/DwrhTIjHYW8xNxUK4Xy1CQdhTKYuKGegZ5B7UA7dRSMglEwCkYBFQEgAAD//x7RJ5gACAAA
    digest: 424e9e693fb1077295d845e2b198b5713ef03152aebd41900b979ff600dd7aa3
    name: web
    version: 1.0.0
  status:
    audit:
    - operator: reviewer
      state: active
      time: "2026-12-25T12:25:31Z"
    - operator: reviewer
      revision: 9df62402-aa00-4170-8466-13b71d27742e/2
      state: passed
      time: "2026-12-25T12:25:31Z"
    - operator: reviewer
      state: submitted
      time: "2026-12-25T12:25:31Z"
    - state: draft
      time: "2026-12-25T12:25:31Z"
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:31Z"
      message: The repository serves web-1.0.0.tgz.
      observedGeneration: 2
      reason: Served
      status: "True"
      type: Ready
    observedGeneration: 2
    state: active
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmApplicationVersion
  metadata:
    annotations:
      store.quintet.dev/checked: 70b50ad88af52ed4fc204b48eb16fdc8
      store.quintet.dev/owner: d19407a2-cc3c-4de5-a2a2-011080f8b82c
      store.quintet.dev/published-at: "2026-12-25T12:25:32.105856369Z"
      store.quintet.dev/published-digest: 7d128900884bdcfeb6e098037f4b994636f0764946e34c6196c283c4602f0282
    creationTimestamp: "2026-12-25T12:25:31Z"
    finalizers:
    - helmappversion.application.kubesphere.io
    generation: 2
    labels:
      application.kubesphere.io/app-id: v1-helmapp-review-web
      application.kubesphere.io/repo-id: repo-helm
      faults.quintet.dev/run: v1-helmapp-review
      kubesphere.io/workspace: shop
    name: v1-helmapp-review-web-2.0.0
    ownerReferences:
    - apiVersion: application.kubesphere.io/v1alpha1
      kind: HelmApplication
      name: v1-helmapp-review-web
      uid: d19407a2-cc3c-4de5-a2a2-011080f8b82c
    uid: 9065f11a-db4f-4ce9-9534-799c571d9b2e
  spec:
    apiVersion: v2
    data: H4sIAAAAAAAA/ypPTdJ3zkgsKtGrTMzNYaAJMDAwMDAzMQHTBgYG6LSBgakxgg0SNzQ0NzBlUDCgjXNQQWlxSWIRgwHFdqF7boiA6sSCzLDUouLM/DwrhTIjHYW8xNxUK4Xy1CQdhTKYuJGegZ5B7UA7dRSMglEwCkYBFQEgAAD///ZBmXgACAAA
    digest: 7d128900884bdcfeb6e098037f4b994636f0764946e34c6196c283c4602f0282
    name: web
    version: 2.0.0
  status:
    audit:
    - operator: reviewer
      state: active
      time: "2026-12-25T12:25:32Z"
    - operator: reviewer
      revision: 9065f11a-db4f-4ce9-9534-799c571d9b2e/2
      state: passed
      time: "2026-12-25T12:25:32Z"
    - operator: reviewer
      state: submitted
      time: "2026-12-25T12:25:32Z"
    - state: draft
      time: "2026-12-25T12:25:31Z"
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:31Z"
      message: The repository serves web-2.0.0.tgz.
      observedGeneration: 2
      reason: Served
      status: "True"
      type: Ready
    observedGeneration: 2
    state: active
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmApplicationVersion
  metadata:
    annotations:
      store.quintet.dev/checked: 7f8583d9f04e779a1355694d4d9a2966
      store.quintet.dev/owner: a9144056-ce40-4b56-bf18-18866c566e34
      store.quintet.dev/published-at: "2026-12-25T12:25:32.468965846Z"
      store.quintet.dev/published-digest: cba6e70a8c50d078d5c78e27878a77e6c8463152c0ab3deb37c80d5ebc5a9b70
    creationTimestamp: "2026-12-25T12:25:31Z"
    finalizers:
    - helmappversion.application.kubesphere.io
    generation: 2
    labels:
      application.kubesphere.io/app-id: v1-helmapp-review-wiki
      application.kubesphere.io/repo-id: repo-helm
      faults.quintet.dev/run: v1-helmapp-review
      kubesphere.io/workspace: shop
    name: v1-helmapp-review-wiki-1.0.0
    ownerReferences:
    - apiVersion: application.kubesphere.io/v1alpha1
      kind: HelmApplication
      name: v1-helmapp-review-wiki
      uid: a9144056-ce40-4b56-bf18-18866c566e34
    uid: bb4ea26e-ac32-4112-8f37-6a9bd64d4a4b
  spec:
    apiVersion: v2
    data: H4sIAAAAAAAA/yrPzM7Ud85ILCrRq0zMzWGgBTAwMDAwMzEB0wYGBui0gYGpCYINEjc0MjA3YVAwoIlr0EBpcUliEYMBxXahe26IgOrEgsyw1KLizPw8K4UyIx2FvMTcVCsFULLQUSiDSRjqGegZ1A60W0fBKBgFo2AUUA8AAgAA///53lChAAgAAA==
    digest: cba6e70a8c50d078d5c78e27878a77e6c8463152c0ab3deb37c80d5ebc5a9b70
    name: wiki
    version: 1.0.0
  status:
    audit:
    - operator: reviewer
      state: active
      time: "2026-12-25T12:25:32Z"
    - operator: reviewer
      revision: bb4ea26e-ac32-4112-8f37-6a9bd64d4a4b/2
      state: passed
      time: "2026-12-25T12:25:32Z"
    - operator: reviewer
      state: submitted
      time: "2026-12-25T12:25:32Z"
    - state: draft
      time: "2026-12-25T12:25:31Z"
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:31Z"
      message: The repository serves wiki-1.0.0.tgz.
      observedGeneration: 2
      reason: Served
      status: "True"
      type: Ready
    observedGeneration: 2
    state: active
- apiVersion: application.kubesphere.io/v1alpha1
  kind: HelmCategory
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    finalizers:
    - helmcategories.application.kubesphere.io
    generation: 1
    labels:
      faults.quintet.dev/run: v1-helmapp-review
    name: v1-helmapp-review
    uid: acea2b8a-b62d-47b8-9b90-26c26c8fc19e
  spec:
    name: tools
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:31Z"
      message: The total is up to date.
      observedGeneration: 1
      reason: Counted
      status: "True"
      type: Ready
    observedGeneration: 1
    total: 1
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    labels:
      faults.quintet.dev/run: v1-helmapp-review
      kubernetes.io/metadata.name: v1-helmapp-review
    name: v1-helmapp-review
    uid: bb99272e-5470-4d49-9945-aec40a033097
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
run: v1-helmapp-review
story: helmapp-review
