FROM node:24-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit

FROM node:24-trixie-slim
# For backup and restore. The version must be that of Postgres in docker-compose.yml.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client-17 \
  && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production MALLOC_ARENA_MAX=1 STILLWELL_HOST=0.0.0.0 STILLWELL_ALIVE_FILE=/tmp/alive
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist/apps dist/apps
COPY --from=build /app/dist/libs dist/libs
COPY scripts/docker-entrypoint.sh /usr/local/bin/stillwell
# A new volume takes its owner and mode from the directory that it covers.
RUN chmod 755 /usr/local/bin/stillwell && install -d -o node -g node -m 755 /secrets
USER node
EXPOSE 4242
ENTRYPOINT ["stillwell"]
CMD ["service", "ingest-api"]
