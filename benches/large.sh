#!/usr/bin/env bash
# Times each request and command: on three sizes of stored data, ten times apart, and then on small and large inputs.
# `scripts/bench large` runs it.
#
#   --group      only the stored data, as a million answers by a thousand members
#   --quick      little data and one run of each, to see that it works
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=../scripts/lib/install.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../scripts/lib/install.sh"
# shellcheck source-path=SCRIPTDIR source=../scripts/lib/servers.sh
source "$root/scripts/lib/servers.sh"
# shellcheck source-path=SCRIPTDIR source=large/timing.sh
source "$root/benches/large/timing.sh"
# shellcheck source-path=SCRIPTDIR source=large/inputs.sh
source "$root/benches/large/inputs.sh"
# shellcheck source-path=SCRIPTDIR source=large/stored.sh
source "$root/benches/large/stored.sh"
# shellcheck source-path=SCRIPTDIR source=large/features.sh
source "$root/benches/large/features.sh"

usage="usage: benches/large.sh BINARY [--quick] [--group]"
[[ -x ${1:-} ]] || die "$usage"
viva=$1 quick=false group=false
for option in "${@:2}"; do
    case $option in
        --quick) quick=true ;;
        --group) group=true ;;
        *) die "$option is not an option. $usage" ;;
    esac
done
sizes=(10000 100000 1000000) runs=5
if $group; then sizes=(1000000); fi
if $quick; then sizes=(2000) runs=1; fi
need psql chromium espeak-ng zip

# No setting of the caller's may lead to a real store or model. Until a row asks for them, there are no weights either.
weights=${VIVA_MODELS:-}
unset DATABASE_URL REDIS_URL "${!VIVA_@}"
export LC_ALL=C RUST_LOG=warn VIVA_MODELS=$work VIVA_DATA_DIR=$work/data

write_texts
for answers in "${sizes[@]}"; do
    say "Measuring with $answers stored answers"
    if $group; then members=$((answers < 10000 ? 20 : 1000)); else members=$((answers * 19 / 100)); fi
    measure_stored "$answers" "$members"
done
print_table "Stored answers" "${sizes[@]}"

if ! $group; then
    say "Measuring small and large inputs"
    write_files
    measure_features
    print_table Input Small Large
fi
