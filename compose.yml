# Bowsprit on Valkey. See docs/deploying.md.
services:
  bowsprit:
    build: .
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      REDIS_URL: redis://valkey:6379
    # For a reverse proxy or a tunnel on this machine.
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["data:/data"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 60s
    depends_on:
      valkey:
        condition: service_healthy

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: valkey-server --appendonly yes --maxmemory-policy noeviction
    volumes: ["valkey:/data"]
    healthcheck:
      test: ["CMD-SHELL", "valkey-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  data:
  valkey:
