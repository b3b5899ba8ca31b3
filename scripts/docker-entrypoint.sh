#!/bin/sh
# The image's `stillwell`: the CLI, with two more commands, `create-secrets` and `service NAME`.
set -eu

if [ "${1:-}" = create-secrets ]; then
  umask 077
  cd /secrets
  for name in postgres-password redis-password token; do
    [ -s "$name" ] || node -p "crypto.randomBytes(24).toString('hex')" > "$name"
  done
  echo "requirepass $(cat redis-password)" > redis.conf
  # Postgres and Redis run as users of their own.
  chmod 644 postgres-password redis-password redis.conf
  sync
  exit
fi

# Without the volume, as outside Compose, these three come from the environment alone.
if [ -s /secrets/token ]; then
  : "${DATABASE_URL:=postgres://stillwell:$(cat /secrets/postgres-password)@postgres/stillwell}"
  : "${REDIS_URL:=redis://:$(cat /secrets/redis-password)@redis}"
  : "${STILLWELL_TOKEN:=$(cat /secrets/token)}"
  export DATABASE_URL REDIS_URL STILLWELL_TOKEN
fi

export STILLWELL_URL="${STILLWELL_URL:-http://127.0.0.1:${STILLWELL_PORT:-4242}}"

# Until there is an admin account, each start prints a link that signs in once.
welcome() {
  for _ in $(seq 40); do
    sleep 3
    link=$("$0" dashboard --first 2> /dev/null) || continue
    case "$link" in http*) echo "Sign in, once and within an hour: $link" ;; esac
    return
  done
}

case "${1:-}" in
  service)
    # From a subshell, so that the container's init reaps it.
    [ "$2" != ingest-api ] || (welcome &)
    exec node "/app/dist/apps/$2/src/main.js"
    ;;
  *)
    exec node /app/dist/apps/cli/src/main.js "$@"
    ;;
esac
