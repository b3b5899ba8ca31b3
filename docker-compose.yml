# docker compose up -d
# docker compose logs ingest-api | grep 'Sign in'
# docker compose exec ingest-api stillwell demo

x-server: &server
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  logging:
    driver: local

x-service: &service
  <<: *server
  build: .
  init: true
  volumes:
    - secrets:/secrets:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  # A service rewrites this file every few seconds, for as long as it reaches Postgres.
  healthcheck:
    test: find /tmp/alive -newermt '20 seconds ago' | grep -q .
    interval: 10s
    start_period: 2m
  # Set these in the shell or in a .env file. docs/reference/configuration.md describes them.
  environment:
    STILLWELL_PORT: ${STILLWELL_PORT:-4242}
    # Reachable only by other containers, unless you also publish the port.
    STILLWELL_TELNET_HOST: 0.0.0.0
    STILLWELL_TELNET_PORT: ${STILLWELL_TELNET_PORT:-}
    STILLWELL_PUBLIC_URL: ${STILLWELL_PUBLIC_URL:-}
    STILLWELL_TOKEN: ${STILLWELL_TOKEN:-}
    STILLWELL_WEBHOOK_ALLOW: ${STILLWELL_WEBHOOK_ALLOW:-}
    STILLWELL_SMTP_URL: ${STILLWELL_SMTP_URL:-}
    STILLWELL_SMTP_FROM: ${STILLWELL_SMTP_FROM:-}
    STILLWELL_HEARTBEAT_URL: ${STILLWELL_HEARTBEAT_URL:-}
    STILLWELL_HEARTBEAT_EVERY: ${STILLWELL_HEARTBEAT_EVERY:-}
    STILLWELL_FARO_URL: ${STILLWELL_FARO_URL:-}
    STILLWELL_TRUSTED_PROXIES: ${STILLWELL_TRUSTED_PROXIES:-}
    STILLWELL_SOURCE_TAGS: ${STILLWELL_SOURCE_TAGS:-}
    STILLWELL_MAX_SERIES: ${STILLWELL_MAX_SERIES:-}
    STILLWELL_AUTO_RANK: ${STILLWELL_AUTO_RANK:-}
    STILLWELL_KEEP_HISTORY: ${STILLWELL_KEEP_HISTORY:-}
    STILLWELL_LOG_LEVEL: ${STILLWELL_LOG_LEVEL:-}

services:
  # Generates the passwords and the admin token on the first start, and exits.
  secrets:
    build: .
    command: create-secrets
    network_mode: none
    volumes:
      - secrets:/secrets

  postgres:
    <<: *server
    image: postgres:17
    user: postgres
    command: >-
      postgres -c max_connections=200 -c shared_buffers=256MB -c work_mem=16MB
      -c wal_buffers=16MB -c max_wal_size=4GB -c checkpoint_timeout=15min
      -c random_page_cost=1.1 -c jit=off -c log_parameter_max_length=0
    environment:
      POSTGRES_USER: stillwell
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    shm_size: 256m
    volumes:
      - secrets:/secrets:ro
      - postgres:/var/lib/postgresql/data
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      # Over TCP, as the image's first-run server answers on its socket and then stops.
      test: pg_isready -q -h 127.0.0.1 -U stillwell
      interval: 5s
      start_period: 2m

  redis:
    <<: *server
    image: redis:7.2
    user: redis
    command: redis-server /secrets/redis.conf --appendonly yes --maxmemory-policy noeviction
    volumes:
      - secrets:/secrets:ro
      - redis:/data
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: REDISCLI_AUTH=$$(cat /secrets/redis-password) redis-cli ping | grep -q PONG
      interval: 5s
      start_period: 1m

  ingest-api:
    <<: *service
    command: service ingest-api
    ports:
      - 127.0.0.1:${STILLWELL_PORT:-4242}:${STILLWELL_PORT:-4242}
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - "fetch('http://127.0.0.1:${STILLWELL_PORT:-4242}/readyz').then((r) => process.exit(r.ok ? 0 : 1))"
      interval: 10s
      start_period: 2m

  map-worker:
    <<: *service
    command: service map-worker

  reduce-worker:
    <<: *service
    command: service reduce-worker

  alerts:
    <<: *service
    command: service alerts

  # Catches every email, and shows it at http://127.0.0.1:8025. To try it:
  # STILLWELL_SMTP_URL=smtp://mail:1025 docker compose --profile mail up -d
  mail:
    <<: *server
    profiles: [mail]
    image: axllent/mailpit:v1.27
    user: nobody
    ports:
      - 127.0.0.1:8025:8025
    healthcheck:
      test: [CMD, /mailpit, readyz]
      interval: 10s

volumes:
  secrets:
  postgres:
  redis:
