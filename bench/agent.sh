#!/bin/sh
# Stands in for `claude` at almost no cost. Where its prompt is a FIFO, it waits on that.
[ "$1" != --version ] || exec echo 1.0.0
read -r gate
echo '{"type":"system","subtype":"init","session_id":"316dd924-7f22-4d76-91e4-69ac923a36b2"}'
[ ! -p "$gate" ] || read -r _ <"$gate"
echo '{"type":"result","subtype":"success","is_error":false,"result":"'"${ANSWER:-Hello}"'","total_cost_usd":0.0006,"usage":{"input_tokens":100,"output_tokens":10}}'
