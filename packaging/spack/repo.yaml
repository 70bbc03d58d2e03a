repo:
  namespace: farside
