# shellcheck shell=bash
# Installs missing programs with apt-get, dnf or brew, and says so. Source it, then call:
#
#   need_basics          Rust, a C compiler, Postgres, Redis, curl and jq
#   need PROGRAM...      further programs, or Debian's lib*-java; `package_for` maps those whose package has another name
#
# It also sets $root, the checkout.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)

say() { printf '%s\n' "$*" >&2; }

die() {
    say "error: $*"
    exit 1
}

on_path() { command -v "$1" >/dev/null; }

need_basics() {
    need_rust
    need cc postgres redis curl jq
}

need_rust() {
    local wanted found
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    on_path cargo || PATH=${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH
    on_path cargo || die "Rust $wanted or later is needed, and cargo is not installed. Get it from https://rustup.rs:
  curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh"
    found=$(cargo --version | cut -d ' ' -f 2) || die "cargo does not run. With rustup, try: rustup default stable"
    [[ $(printf '%s\n' "$wanted" "$found" | sort -t . -k 1,1n -k 2,2n | head -n 1) == "$wanted" ]] ||
        die "Rust $wanted or later is needed, and this is $found. Run \`rustup update stable\`, or see https://rustup.rs"
}

need() {
    local program manager missing=() packages=() names
    for program; do
        installed "$program" || missing+=("$program")
    done
    ((${#missing[@]})) || return 0

    for manager in apt-get dnf brew ''; do
        [[ -n $manager ]] || die "please install ${missing[*]}: there is no apt-get, dnf or brew here to do it"
        on_path "$manager" && break
    done
    for program in "${missing[@]}"; do
        read -ra names <<<"$(package_for "$manager" "$program")"
        packages+=("${names[@]}")
    done
    say "Missing: ${missing[*]}. Installing with $manager: ${packages[*]}"
    [[ $manager == brew || $EUID == 0 ]] || on_path sudo ||
        die "there is no sudo here. As root, run: $manager install ${packages[*]}"
    case $manager in
        apt-get) as_root bash -c "$(declare -f apt_install); apt_install \"\$@\"" apt_install "${packages[@]}" ;;
        dnf) as_root dnf install -y "${packages[@]}" ;;
        brew) brew install "${packages[@]}" ;;
    esac >&2 || die "$manager could not install ${packages[*]}"

    hash -r
    for program in "${missing[@]}"; do
        installed "$program" || die "$program is still missing after installing ${packages[*]}"
    done
}

# A server is not needed where a URL names one that already runs.
installed() {
    case $1 in
        postgres) [[ -n ${DATABASE_URL:-}${VIVA_POSTGRES_BIN:-} ]] || has_postgres ;;
        redis) [[ -n ${REDIS_URL:-} ]] || on_path redis-server || on_path valkey-server ;;
        chromium) on_path chromium || on_path chromium-browser || on_path google-chrome ;;
        firefox-esr) on_path firefox-esr || on_path firefox ;;
        pgbouncer | nginx) on_path "$1" || [[ -x /usr/sbin/$1 ]] ;;
        lib*-java) [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
        *) on_path "$1" ;;
    esac
}

# Looks where src/local/programs.rs does.
has_postgres() {
    local program
    for program in "$(command -v postgres)" /usr/{lib/postgresql/,pgsql-}*/bin/postgres \
        {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin/postgres; do
        [[ -x $program && -x $(dirname -- "$(readlink -f -- "$program")")/initdb ]] && return
    done
    return 1
}

package_for() {
    case $1:$2 in
        apt-get:cc) echo gcc libc6-dev ;;
        apt-get:postgres) echo postgresql ;;
        apt-get:redis) echo redis-server ;;
        dnf:cc | brew:cc) echo gcc ;;
        dnf:postgres) echo postgresql-server ;;
        dnf:redis) if dnf -q info valkey &>/dev/null; then echo valkey; else echo redis; fi ;;
        apt-get:node | dnf:node) echo nodejs ;;
        apt-get:psql) echo postgresql-client ;;
        dnf:psql) echo postgresql ;;
        apt-get:ps) echo procps ;;
        dnf:ps) echo procps-ng ;;
        brew:postgres) echo postgresql@17 ;;
        dnf:firefox-esr | brew:firefox-esr) echo firefox ;;
        brew:npm) echo node ;;
        *) echo "$2" ;;
    esac
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Runs in a shell of its own, as root. Debian starts a server when it is installed and at every boot, while viva only
# needs the programs: policy-rc.d forbids the first, and disabling the new units the second.
apt_install() {
    local policy=/usr/sbin/policy-rc.d said unit new_units=()
    for unit in postgresql redis-server pgbouncer nginx; do
        [[ -e /lib/systemd/system/$unit.service ]] || new_units+=("$unit")
    done
    if [[ ! -e $policy ]]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >"$policy" && chmod 755 "$policy"
    fi
    # The timeout below covers only dpkg's lock, and not the one on the lists.
    until said=$(LC_ALL=C apt-get update -qq 2>&1); do
        if [[ $said != *"Could not get lock"* ]] || ((SECONDS > 300)); then
            printf '%s\n' "$said" "apt-get update failed; trying with the lists at hand"
            break
        fi
        sleep 2
    done
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" || return
    for unit in "${new_units[@]}"; do
        if [[ -e /lib/systemd/system/$unit.service ]] && command -v systemctl >/dev/null; then
            systemctl --quiet disable "$unit" || echo "$unit may start at the next boot"
        fi
    done
}
