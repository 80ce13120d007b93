# OpenCode and ocb in one image, because hooks must run where the project is.
# Build from the repository's root: docker build -f docker/Dockerfile -t ocb .
FROM node:24-bookworm-slim AS pack
WORKDIR /source
COPY . .
RUN npm pack && mv opencode-ocb-*.tgz /ocb.tgz

FROM node:24-bookworm-slim
# Either opencode-ai (1.x) or @opencode/cli (2.x).
ARG OPENCODE_PACKAGE=opencode-ai
ARG OPENCODE_VERSION=1.19.5

# Plugins' hooks commonly need git, jq and Python. tini reaps what they leave behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git jq python3 ripgrep tini \
    && rm -rf /var/lib/apt/lists/*

COPY --from=pack /ocb.tgz /tmp/ocb.tgz
RUN npm install -g --allow-scripts="$OPENCODE_PACKAGE" "$OPENCODE_PACKAGE@$OPENCODE_VERSION" /tmp/ocb.tgz \
    && npm cache clean --force
COPY docker/entrypoint.sh /usr/local/bin/ocb-entrypoint
RUN install -d -o node -g node /workspace

# Outside the home folder, so that containers which share one never run each other's hooks.
ENV OCB_SOCKET=/tmp/ocb/daemon.sock
USER node
WORKDIR /workspace
HEALTHCHECK --interval=30s --timeout=10s --start-period=20s CMD ["ocb-daemon", "status"]
ENTRYPOINT ["tini", "--", "ocb-entrypoint"]
CMD ["opencode"]
