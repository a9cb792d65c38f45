spring:
  application.name: shop
  main.banner-mode: "off"
sluice:
  listener:
    retry: { max-attempts: 2, initial-delay: 10ms }
  # Empty, as when its lines are commented out
  stream:
  streams:
    payments:
      partitions: 4
      retention: { max-age: 7d }
  metrics.sample-interval: 100ms
  event-store:
    feeds: [stock]
  outbox:
    enabled: true
