#!/bin/bash
# Runs as the first process of private mount and process namespaces (see machine.js). Hides the
# real accounts, homes and crontabs, makes the user marta, then runs each line of stdin.
set -eu
checkout=$1 binary=$2 claude=$3

# Opened first, since the mounts below may cover their paths.
exec 3<"$checkout/agent/run.sh" 4<"$binary" 5<"$claude"
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/etc
for name in alternatives chromium chromium.d fonts hosts ld.so.cache localtime ssl/openssl.cnf; do
    [ ! -e "/etc/$name" ] || (cd /etc && cp -RP --parents "$name" /run/etc)
done
mount --bind /run/etc /etc
for folder in /dev/shm /home /root /tmp /var/spool/cron; do
    mount -t tmpfs -o mode=755 tmpfs "$folder"
done
chmod 1777 /dev/shm /tmp
cd /

printf '%s\n' root:x:0:0::/root:/bin/sh marta:x:1234:1234::/home/marta:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: crontab:x:101: marta:x:1234: >/etc/group
mkdir /etc/pam.d /etc/cron.d
printf '%s required pam_permit.so\n' auth account session | tee /etc/pam.d/other >/etc/pam.d/cron
install -d -m 1730 -g crontab /var/spool/cron/crontabs
install -m 2755 -g crontab /usr/bin/crontab /run/crontab
mount --bind /run/crontab /usr/bin/crontab

folder="/home/marta/Marta's 100% agent"
mkdir -p "$folder/agent" "$folder/build" /home/marta/.local/bin
cat <&3 >"$folder/agent/run.sh"
cat <&4 >"$folder/build/cronclaw"
chmod +x "$folder/agent/run.sh" "$folder/build/cronclaw"
touch "$folder/.env" /home/marta/.local/bin/claude
chown -R marta: /home/marta
mount --no-canonicalize --bind /proc/self/fd/5 /home/marta/.local/bin/claude
exec 3<&- 4<&- 5<&-

as_marta() {
    setpriv --reuid marta --regid marta --clear-groups \
        env -i -C "$folder" HOME=/home/marta PATH=/usr/bin:/bin G_SLICE=always-malloc bash -c "$1"
}

set +e
while IFS= read -rd '' command; do
    eval "$command" </dev/null 2>&1
    printf '\0%d\0' $?
done
