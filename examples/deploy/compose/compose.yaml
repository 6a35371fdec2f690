# Put ADMIN_TOKEN and DATABASE_PASSWORD in a file .env beside this one. Make each with: openssl rand -hex 24
name: stepgate

services:
  stepgate:
    build:
      context: ../../..
      dockerfile: examples/deploy/container/Containerfile
    environment:
      ADMIN_TOKEN: ${ADMIN_TOKEN:?Set it in .env}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?Set it in .env}
    # Plain HTTP, so only for a proxy on this machine that adds TLS.
    ports: ["127.0.0.1:8000:8000"]
    volumes:
      - ./config:/etc/stepgate:ro
      - stepgate:/var/lib/stepgate
    depends_on:
      postgres: { condition: service_healthy }
    restart: unless-stopped
    # server.shutdown_grace_seconds, the 20 s that closing may take, and a margin.
    stop_grace_period: 60s
    read_only: true
    tmpfs: ["/tmp:exec,mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: stepgate
      POSTGRES_DB: stepgate
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens on its socket and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stepgate]
      interval: 5s
      timeout: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  stepgate:
  postgres:
