#!/usr/bin/env bash
# Sends how full the disk is, each second. Usage: disk.sh [HOST [PORT]]
while true; do
    used=$(df -P / | awk 'NR == 2 { print $5 }')
    echo "Disk: $used" >"/dev/udp/${1:-127.0.0.1}/${2:-4025}"
    sleep 1
done
