name: Real Convex

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  end-to-end:
    name: End-to-end suite on self-hosted Convex
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    env:
      COMPOSE_FILE: deploy/compose.yaml:.github/compose.ci.yaml
      POSTGRES_PASSWORD: only-for-this-job
      CONVEX_SELF_HOSTED_URL: http://127.0.0.1:3210
      GITHUB_WEBHOOK_SECRET: a-secret-for-tests
      SLIPWAY_TEST_SANDBOX: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm

      - name: Install and build
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm ci

      - name: Start Convex
        run: docker compose up --detach --wait backend

      - name: Deploy twice, and sign in as the owner
        env:
          SLIPWAY_HOME: ${{ runner.temp }}/slipway
        run: |
          CONVEX_SELF_HOSTED_ADMIN_KEY=$(docker compose exec -T backend ./generate_admin_key.sh | tail -n 1)
          export CONVEX_SELF_HOSTED_ADMIN_KEY
          node dist/slipway.js deploy --out deploy/slipway-web --json >/dev/null
          link=$(node dist/slipway.js deploy --out deploy/slipway-web --json | jq -r .signInUrl)
          docker compose up --detach --wait web
          curl --fail --silent --retry 10 --retry-all-errors --output /dev/null http://127.0.0.1:8080/
          node dist/slipway.js login "$link"

      - name: Run the suite
        env:
          SLIPWAY_TEST_LOGIN: ${{ runner.temp }}/slipway/login.json
        run: npx vitest run --project e2e

      - name: Show the backend's log
        if: failure()
        run: docker compose logs --tail 500 backend
