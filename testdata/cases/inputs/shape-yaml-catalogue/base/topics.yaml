orders:
  subscriptions:
    - name: billing
      deadline: 60
audit: {}
