# The data of revision 1 is in the Secret of this name with -1 added, of the type quintet.dev/revision-data.v1, under its own keys.
apiVersion: v1
kind: Secret
metadata: {name: quintet-record-0123456789abcdef0123456789abcdef, namespace: quintet-system}
type: quintet.dev/rollout-record.v1
stringData:
  record.v2: >-
    {"source":{"kind":"Secret","namespace":"shop","name":"db","uid":"u1"},"revisions":[
    {"number":1,"time":"2026-12-01T10:00:00Z","promotion":{"time":"2026-12-01T10:01:00Z","manager":"quintet","by":"admin","forgotEarlier":true},
    "outcome":"Good","bakingSince":"2026-12-01T10:02:00Z"},
    {"number":2,"time":"2026-12-02T10:00:00Z","outcome":"Halted","failure":"shop/web: it is not healthy within 10m0s","failedAt":"2026-12-02T10:10:00Z"}],
    "namespaceUID":"n1","goneSince":"2026-12-03T10:00:00Z","digest":"d","movedInStages":true,
    "failed":{"shop/web":{"cause":"it is not healthy within 10m0s","timeout":600000000000}},"failingBefore":["shop/old"],
    "seenPromotion":"1/forget-earlier admin","data":{"2":{"password":"dHdv"}},"dataApart":[1]}
