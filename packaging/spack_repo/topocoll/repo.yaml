repo:
  namespace: topocoll
  api: v2.0
