spring:
  application.name: depot
  main.banner-mode: "off"
sluice:
  listener:
    claim.lease: 4s
    retry: { initial-delay: 20ms, max-delay: 1h, not-retryable: java.lang.UnsupportedOperationException }
  streams:
    orders: { partitions: 4 }
    charges: { partitions: 2 }
    payments: { partitions: 3 }
    # More than a day, so that the script keeps the keys and not the server's IDMP
    forms: { idempotency.window: 2d }
    notes: { idempotency.by-content: true }
    readings: { format.flat: true, idempotency.by-content: true }
    account: { retention.mode: none }
  event-store:
    feeds: [account]
    hash-chains: [account]
  jdbc.initialize-schema: always
  outbox: { enabled: true, poll-interval: 100ms }
