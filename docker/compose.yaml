# PROJECT=/path/to/project docker compose -f docker/compose.yaml run --rm opencode
name: ocb

services:
  opencode:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    stdin_open: true
    tty: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      CLAUDE_CODE_PLUGIN_DIRS: /plugin
    volumes:
      - ${PROJECT:?Set PROJECT to the absolute path of your project}:/workspace
      - ${PLUGIN:-../examples/hello}:/plugin:ro
      # OpenCode's logins, settings and sessions, and ocb's data.
      - home:/home/node

volumes:
  home:
