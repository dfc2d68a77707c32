# Self-hosted Convex on Postgres, and Slipway's web app. docs/deployment.md has the steps.
# Every port is on loopback, for a TLS proxy to publish.
name: slipway

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: convex
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env, made with openssl rand -hex 24}
      # Convex opens the database that is named after its instance.
      POSTGRES_DB: slipway
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets the database up answers on its socket and then stops.
      test: pg_isready --host 127.0.0.1 --username convex --dbname slipway
      interval: 2s
      retries: 30

  backend:
    image: ghcr.io/get-convex/convex-backend:${CONVEX_VERSION:-latest}
    restart: unless-stopped
    stop_signal: SIGINT
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      INSTANCE_NAME: slipway
      POSTGRES_URL: postgresql://convex:${POSTGRES_PASSWORD}@postgres:5432
      DO_NOT_REQUIRE_SSL: "1"
      CONVEX_CLOUD_ORIGIN: ${CONVEX_CLOUD_ORIGIN:-http://127.0.0.1:3210}
      CONVEX_SITE_ORIGIN: ${CONVEX_SITE_ORIGIN:-http://127.0.0.1:3211}
      REDACT_LOGS_TO_CLIENT: "true"
      DISABLE_BEACON: "true"
    ports:
      - 127.0.0.1:3210:3210
      - 127.0.0.1:3211:3211
    volumes:
      # Uploaded files, and the secret that admin keys come from.
      - files:/convex/data
    healthcheck:
      test: curl --fail http://localhost:3210/version
      interval: 5s
      retries: 24

  web:
    image: caddy:2
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      # `slipway deploy` writes this folder. Made by Docker, it would belong to root.
      - type: bind
        source: ./slipway-web
        target: /srv
        read_only: true
        bind:
          create_host_path: false

  dashboard:
    profiles: [dashboard]
    image: ghcr.io/get-convex/convex-dashboard:${CONVEX_VERSION:-latest}
    environment:
      NEXT_PUBLIC_DEPLOYMENT_URL: ${CONVEX_CLOUD_ORIGIN:-http://127.0.0.1:3210}
    ports:
      - 127.0.0.1:6791:6791

volumes:
  database:
  files:
