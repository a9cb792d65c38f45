spring:
  application:
    name: orders
  main:
    banner-mode: off
server:
  address: 127.0.0.1
sluice:
  stream:
    retention:
      max-age: 7d
  listeners:
    orders-billing:
      concurrency: 4
      retry:
        max-attempts: 5
