#!/usr/bin/env bash
# Analyses an array and prints its calls.tsv, with grpcurl and jq and without the protos.
# A token is taken from CGHFLOW_TOKEN. For a server with TLS, drop -plaintext.
set -euo pipefail
usage="Usage: grpcurl.sh HOST:PORT FILE [GENOME]"
server=${1:?$usage} file=${2:?$usage} genome=${3:-}
export CGHFLOW_TOKEN=${CGHFLOW_TOKEN:-}

call() {
  # grpcurl expands the token itself, which keeps it out of the list of processes.
  grpcurl -plaintext -max-time 1800 -expand-headers -H 'authorization: Bearer ${CGHFLOW_TOKEN}' \
    -d @ "$server" "cghflow.v1.GatewayService/$1"
}

sha256=$(openssl dgst -sha256 -r <"$file" | cut -c 1-64)
uploaded=$({
  jq -n --arg name "${file##*/}" --arg sha256 "$sha256" '{$name, $sha256}'
  # Each line of 2^20 characters is whole base64, and becomes a message.
  base64 <"$file" | tr -d '\n' | fold -b -w 1048576 | jq -R '{data: .}'
} | call Upload)

run_id=$(jq --arg genome "$genome" \
  '{files: [.file], parameters: (if $genome == "" then {} else {$genome} end)}' <<<"$uploaded" |
  call SubmitRun | jq -r .run.run_id)

run=$(jq -n --arg run_id "$run_id" '{$run_id}' | call WatchRun | jq -s 'last.run')
jq -r '"\(.run_id) \(.state)", .error // "QC: \(.qc_verdict)"' <<<"$run" >&2
[[ $(jq -r .state <<<"$run") == STATE_SUCCEEDED ]] || exit 1

jq -c '{run_id, sample: (.samples[] | .index // 0), path: "calls.tsv"}' <<<"$run" |
  while read -r request; do
    call Download <<<"$request" | jq -r .data | while read -r data; do base64 -d <<<"$data"; done
  done
