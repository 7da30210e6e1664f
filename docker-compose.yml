# See docs/operations.md. POSTGRES_PASSWORD, EVALHUB_SECRET_KEY and EVALHUB_URL go in .env, API keys in keys.env,
# and the clouds' regions, projects and endpoints in clouds.env.
name: evalhub

x-evalhub: &evalhub
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://evalhub:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/evalhub
    REDIS_URL: redis://redis:6379/0
    EVALHUB_SECRET_KEY: ${EVALHUB_SECRET_KEY:?Set EVALHUB_SECRET_KEY in .env}
    EVALHUB_URL: ${EVALHUB_URL:?Set EVALHUB_URL in .env to the public address}
    EVALHUB_WEBHOOK: ${EVALHUB_WEBHOOK:-}
    EVALHUB_WEBHOOK_SECRET: ${EVALHUB_WEBHOOK_SECRET:-}
  # A run records a cloud's address when it starts, so the web server needs these too.
  env_file:
    - {path: clouds.env, required: false}
    - {path: sign-on.env, required: false}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *evalhub
  # Only workers call models, so only they get the keys.
  env_file:
    - {path: clouds.env, required: false}
    - {path: keys.env, required: false}
  stop_grace_period: 30s

services:
  web:
    <<: *evalhub
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["checkpoints:/data/checkpoints"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 30s

  worker:
    <<: *worker
    build:
      context: .
      args: {EXTRAS: "${WORKER_EXTRAS:-}"}
    command: [worker, --queues, "default,grading"]

  # The engine's socket is as good as root on the host, so only this worker gets it. Sandboxes never do.
  sandbox-worker:
    <<: *worker
    profiles: [sandbox]
    build:
      context: .
      args: {EXTRAS: "${WORKER_EXTRAS:-}"}
    command: [worker, --queues, sandbox]
    volumes: ["${ENGINE_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock"]
    group_add: ["${ENGINE_GROUP:-0}"]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args: {EXTRAS: train}
    command: [worker, --queues, gpu]
    volumes: ["models:/data", "checkpoints:/data/checkpoints"]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: evalhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, evalhub]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # Its messages only wake workers, so nothing in it needs to be kept.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  checkpoints:
  database:
  models:
