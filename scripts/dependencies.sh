# shellcheck shell=bash disable=SC2016
# Installs what is missing on Debian or Ubuntu. Sourced from the top of the checkout.

# libcurl's headers are the GnuTLS flavour's, since libetpan-dev cannot be installed beside another's.
BUILD_PACKAGES=(gcc libc6-dev make pkg-config libglib2.0-dev libcurl4 libcurl4-gnutls-dev libcjson-dev
    libxml2-dev libsqlite3-dev libsodium-dev libqrencode-dev libmd4c-dev libyaml-dev libedit-dev
    libmicrohttpd-dev libseccomp-dev libicu-dev libetpan-dev libstemmer-dev libgmime-3.0-dev libical-dev)
RUN_PACKAGES=(bubblewrap ca-certificates cron curl git python3-pip tzdata)
CONVERTER_PACKAGES=(antiword imagemagick poppler-utils python3-openpyxl python3-xlrd unzip)
TEST_PACKAGES=(dpkg-dev faketime procps radicale shellcheck sqlite3 uidmap zbar-tools)
# What Debian 12 and Ubuntu 24.04 have.
OLDEST_NODE=18.19.0

stop() {
    echo "$0: $*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        stop "sudo is missing; run this as root first: $*"
    fi
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

update_package_lists() {
    [ -z "${lists_are_fresh-}" ] || return 0
    lists_are_fresh=1
    # One dead third-party source fails the update, yet the rest is usable.
    as_root apt-get update -qq || true
}

is_available() {
    is_installed "$1" && return 0
    command -v apt-get >/dev/null || return 1
    update_package_lists
    [ -n "$(apt-cache show "$1" 2>/dev/null)" ]
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so install the likes of these yourself: $*" >&2
        return 0
    fi
    local package missing=()
    for package; do
        is_installed "$package" || is_installed "${package}t64" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${missing[@]}" </dev/null >/dev/null
}

has_snap_chromium() {
    grep -qx 'ID=ubuntu' /etc/os-release
}

# A snap cannot start from cron, so Ubuntu gets Chrome, which its AppArmor rules already know.
install_chrome() {
    ! is_installed google-chrome-stable || return 0
    echo "Ubuntu's Chromium is a snap, which cron cannot start. Installing Google Chrome instead."
    local folder file
    folder=$(mktemp -d)
    file=google-chrome-stable_current_$(dpkg --print-architecture).deb
    curl -fsSL -o "$folder/$file" "https://dl.google.com/linux/direct/$file" ||
        stop "cannot download Chrome; install a browser that is not a snap, and export CHROMIUM_BIN"
    chmod -R a+rX "$folder"
    install_packages "$folder/$file"
    rm -r "$folder"
}

install_browser() {
    if [ -n "${CHROMIUM_BIN-}${has_chosen_browser-}" ]; then
        return 0
    elif has_snap_chromium; then
        install_chrome
        export CHROMIUM_BIN=/usr/bin/google-chrome-stable
    elif is_available chromium-headless-shell; then
        install_packages chromium-headless-shell chromium-sandbox
    else
        install_packages chromium chromium-sandbox
    fi
}

# Ubuntu 24.04 gives user namespaces only to programs that AppArmor lists.
allow_bubblewrap() {
    grep -qsx 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns || return 0
    ! grep -rqs /usr/bin/bwrap /etc/apparmor.d || return 0
    echo "Adding /etc/apparmor.d/bwrap, which lets bubblewrap make its sandbox."
    as_root install -m 644 scripts/packaging/bwrap.apparmor /etc/apparmor.d/bwrap
    as_root apparmor_parser -r /etc/apparmor.d/bwrap
}

install_for_running() {
    install_packages "${BUILD_PACKAGES[@]}" "${RUN_PACKAGES[@]}" "${CONVERTER_PACKAGES[@]}"
    install_browser
    allow_bubblewrap
}

install_node() {
    command -v npm >/dev/null || install_packages nodejs npm
    local version
    version=$(node --version 2>/dev/null) || version=none
    [[ $version == v* ]] && printf '%s\n' "$OLDEST_NODE" "${version#v}" | sort -CV && return 0
    stop "the tests and the demo need Node $OLDEST_NODE or later, and this machine has $version." \
        "Put one from https://nodejs.org on the PATH. cronclaw itself needs no Node."
}

install_node_packages() {
    install_node
    node --input-type=commonjs -e '
        for (const [name, version] of Object.entries(require("./package.json").devDependencies))
            if (require(`./node_modules/${name}/package.json`).version !== version) process.exit(1);
    ' 2>/dev/null && return 0
    [ ! -L node_modules ] || stop "node_modules links to an install that lacks some of package.json"
    npm ci --no-audit --no-fund --loglevel=error
}

# The tests start their own Dovecot on loopback, so the service that its package starts is stopped.
install_mail_servers() {
    install_packages openssl python3-aiosmtpd
    ! is_installed dovecot-imapd || return 0
    local had_dovecot=
    ! is_installed dovecot-core || had_dovecot=1
    install_packages dovecot-imapd
    if [ -z "$had_dovecot" ] && [ -d /run/systemd/system ]; then
        as_root systemctl disable --now dovecot.service dovecot.socket
    fi
}

install_for_testing() {
    install_for_running
    install_packages "${TEST_PACKAGES[@]}"
    install_mail_servers
    ! is_available clang-tidy-14 || install_packages clang-format-14 clang-tidy-14
    if has_snap_chromium; then
        # Tests that drive a browser themselves look for it by this name.
        mkdir -p build/bin
        ln -sf "$(command -v "$CHROMIUM_BIN")" build/bin/chromium
        PATH=$PWD/build/bin:$PATH
    else
        install_packages chromium
    fi
    install_node_packages
}
