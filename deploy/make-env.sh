#!/bin/sh
# Writes random passwords for docker-compose.yml into .env, which only its owner can read.
set -eu
if [ -e .env ]; then
  echo "Keeping the existing .env: the database knows its password." >&2
  exit
fi
umask 077
for name in CGHFLOW_ADMIN_TOKEN POSTGRES_PASSWORD GRAFANA_PASSWORD; do
  echo "$name=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')"
done >.env
