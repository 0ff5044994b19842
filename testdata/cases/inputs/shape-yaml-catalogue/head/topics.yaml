orders:
  subscriptions:
    - name: billing
      deadline: 60
audit: {}
refunds:
  subscriptions:
    - name: ledger
    - support
