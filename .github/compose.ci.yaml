# Laid over deploy/compose.yaml. The backend must reach the GitHub stand-ins on the runner's loopback.
services:
  postgres:
    ports:
      - 127.0.0.1:5432:5432
  backend:
    network_mode: host
    ports: !reset []
    environment:
      POSTGRES_URL: postgresql://convex:${POSTGRES_PASSWORD}@127.0.0.1:5432
