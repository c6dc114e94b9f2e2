# What all steps share. They run in the repository's root, with the shared material in $SHARED.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

shared=$(realpath -m "${SHARED:-../shared}")
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
unpacked=$target/shared
compute_suites=(piglit control apps)

# unpack FOLDER NAME: puts the files of $shared/FOLDER/NAME.tar.xz under $unpacked/FOLDER, unless they are there.
unpack() {
    local archive=$shared/$1/$2.tar.xz stamp=$unpacked/$1-$2.stamp
    [ -f "$archive" ] || { echo "$archive is missing; SHARED names the folder of the shared material" >&2; exit 1; }
    [ "$stamp" -nt "$archive" ] && return
    mkdir -p "$unpacked/$1"
    tar -xf "$archive" -C "$unpacked/$1"
    touch "$stamp"
}

# Builds the command, with debug assertions, and sets `compute_cases` to the files of all compute cases.
prepare_cases() {
    cargo build --locked --quiet --workspace
    compute_cases=()
    for suite in "${compute_suites[@]}"; do
        unpack cases "$suite"
        local found
        found=$(find "$unpacked/cases/$suite" -name '*.json' | LC_ALL=C sort | grep .)
        mapfile -t -O "${#compute_cases[@]}" compute_cases <<<"$found"
    done
}

# check_cases 'OPTIONS OF wavec run' ARGUMENTS OF check...: prints the failures and the totals.
check_cases() {
    local run="${target@Q}/debug/wavec run {case} --target gfx1100 --wave {wave} --out {out} $1"
    echo "wavec run $1"
    "$shared/cases/check" --jobs "${JOBS:-$(nproc)}" --run "$run" "${@:2}" | grep -E '^FAIL|^ |passed'
}
