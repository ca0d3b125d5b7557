# There is no default secret. Write two to .env, then start:
#   echo "PARTITA_API_KEYS=me:$(openssl rand -hex 24)" >> .env
#   echo "REDIS_PASSWORD=$(openssl rand -hex 24)" >> .env
#   docker compose up --scale worker=2
# Any other PARTITA_* setting in .env or the shell is passed on. CONTAINER_MEMORY (default 4g) is
# the memory of the API and of each worker, and REDIS_MEMORY (default 2gb) is Redis's maxmemory.

x-partita: &partita
  build: .
  restart: unless-stopped
  init: true
  # The default limits on jobs and uploads are fractions of this, so the API and workers agree.
  mem_limit: ${CONTAINER_MEMORY:-4g}
  volumes:
    - kernels:/var/cache/partita # The API's predictor uses the kernels that a worker compiled.
  depends_on:
    redis:
      condition: service_healthy

x-environment: &environment
  PARTITA_REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD}@redis:6379
  # Tables are kept in Redis's memory unless .env sets PARTITA_STORE_URL=s3://BUCKET/PREFIX.
  PARTITA_STORE_URL:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_REGION:
  AWS_ENDPOINT_URL:
  PARTITA_ALLOWED_ORIGINS:
  PARTITA_ALLOW_DATA_LOSS:
  PARTITA_BODY_TIMEOUT_SECONDS:
  PARTITA_CALLBACK_HOSTS:
  PARTITA_DRAIN_SECONDS:
  PARTITA_JOB_MEMORY:
  PARTITA_JOB_SECONDS:
  PARTITA_LEASE_SECONDS:
  PARTITA_MAX_BYTES_PER_KEY:
  PARTITA_MAX_JSON:
  PARTITA_MAX_QUEUE:
  PARTITA_MAX_QUEUE_PER_KEY:
  PARTITA_MAX_UNPACKED:
  PARTITA_MAX_UPLOAD:
  PARTITA_MODEL_CACHE:
  PARTITA_QUICK_PROCESSES:
  PARTITA_THREADS:
  PARTITA_TTL:
  PARTITA_WARM_UP:

services:
  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command:
      - redis-server
      - /etc/partita/redis.conf
      - --requirepass
      - ${REDIS_PASSWORD:?Set REDIS_PASSWORD}
      - --maxmemory
      - ${REDIS_MEMORY:-2gb}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set REDIS_PASSWORD}
    volumes:
      - ./service/partita_service/redis.conf:/etc/partita/redis.conf:ro
      - data:/data
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s

  api:
    <<: *partita
    command: ["api", "--host", "0.0.0.0"]
    environment:
      <<: *environment
      PARTITA_API_KEYS: ${PARTITA_API_KEYS:?Set PARTITA_API_KEYS to name:secret}
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: ["CMD", "python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz').raise_for_status()"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *partita
    command: ["worker"]
    environment: *environment
    stop_grace_period: 35s # Must exceed PARTITA_DRAIN_SECONDS by 15 s.
    healthcheck:
      test: ["CMD", "partita", "worker", "--check"]
      interval: 30s
      start_period: 60s

volumes:
  data:
  kernels:
