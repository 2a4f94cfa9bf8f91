#!/usr/bin/env bash
# Puts Pawl's program at $RUNNER_TEMP/pawl-bin/pawl, for action.yml.
#
#   install.sh download   takes the release of this very tag. If there is none, it sets the output "key", for a cache.
#   install.sh build      builds the source that this script came with.
set -euo pipefail
cd "$(dirname "$0")/.."
bin=$RUNNER_TEMP/pawl-bin

fail() {
	echo "::error::$1"
	exit 1
}

digest() {
	if [[ $RUNNER_OS == macOS ]]; then shasum -a 256 "$@"; else sha256sum "$@"; fi
}

fetch() {
	curl --fail --silent --location --retry 3 --max-time 300 --output "$bin/$1" "$GITHUB_SERVER_URL/$PAWL_REPOSITORY/releases/download/$PAWL_REF/$1"
}

# release fails if there is no release to be had, and ends the job if there is a wrong one.
release() {
	local archive=pawl_$1.tar.gz want=$INPUT_SHA256 got
	[[ $PAWL_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]] || return
	if [[ -z $want ]]; then
		fetch checksums.txt || return
		want=$(awk -v name="$archive" '$2 == name { print $1 }' "$bin/checksums.txt")
	fi
	[[ $want ]] && fetch "$archive" || return
	got=$(digest "$bin/$archive")
	[[ ${got%% *} == "$want" ]] || fail "$archive of $PAWL_REF has the checksum ${got%% *}, which is not the expected one. It was not run. Find out why, or name a commit in uses: to build from source."
	tar -xzf "$bin/$archive" -C "$bin" pawl
}

download() {
	local platform source
	case $RUNNER_OS-$RUNNER_ARCH in
	Linux-X64) platform=linux_amd64 ;;
	Linux-ARM64) platform=linux_arm64 ;;
	macOS-X64) platform=darwin_amd64 ;;
	macOS-ARM64) platform=darwin_arm64 ;;
	*) fail "Pawl does not run on $RUNNER_OS $RUNNER_ARCH; set runs-on to ubuntu-24.04." ;;
	esac
	rm -rf "$bin"
	mkdir -p "$bin"
	if release "$platform"; then
		echo "Pawl $PAWL_REF was downloaded, and has the right checksum."
		return
	fi
	[[ -z $INPUT_SHA256 ]] || fail "The input sha256 is set, but there is no release to download; name a released tag in uses:, or leave sha256 out."
	rm -f "$bin"/*
	source=$(find . -name '.?*' -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | digest)
	echo "key=pawl-$platform-${source%% *}" >>"$GITHUB_OUTPUT"
}

build() {
	command -v go >/dev/null || fail "There is no release of this version of Pawl, and no Go to build it with; add actions/setup-go before this step."
	# The job's own Go settings are for its project. Go fetches the toolchain that go.mod names.
	CGO_ENABLED=0 GOTOOLCHAIN=auto GOFLAGS='' GOWORK=off GOOS='' GOARCH='' go build -buildvcs=false -o "$bin/pawl" ./cmd/pawl
}

"$1"
