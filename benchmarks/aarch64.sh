#!/usr/bin/env bash
# Installs the base package for 64-bit ARM, runs it under qemu, and compares its readings with this computer's.
# Needs Debian or a relative, with qemu-user-static installed, and `make demo` done. It measures no speed.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$PWD/.venv/bin/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
root=$work/root

# Debian's arm64 Python, through a private apt state, so that the system's own is left alone.
mkdir -p "$work"/apt/{lists,archives}/partial "$root/proc"
touch "$work/apt/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true
    -o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" -o Dir::Cache="$work/apt")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends -y python3 libstdc++6
for package in "$work"/apt/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
[ -e "$root/lib" ] || ln -s usr/lib "$root/lib"
# ONNX Runtime crashes on import unless this looks like an ARM's.
printf 'processor\t: 0\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n' >"$root/proc/cpuinfo"
arm=(qemu-aarch64-static -cpu cortex-a72 -L "$root" "$root/usr/bin/python3")

version=$("${arm[@]}" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
platforms=(--platform manylinux2014_aarch64)
for glibc in {17..36}; do platforms+=(--platform "manylinux_2_${glibc}_aarch64"); done
"$python" -m pip wheel --quiet --no-deps -w "$work" .
"$python" -m pip install --quiet --target "$work/site" --python-version "$version" "${platforms[@]}" \
    --only-binary :all: "$work"/numbra-*.whl

cd "$work"
"$python" -m numbra synth ball ball --count 24 --make all --wear 0.3
"$python" -m numbra synth sudoku sudoku --count 10
for subject in ball sudoku; do
    "$python" -m numbra "$subject" "$subject" --json >>here.jsonl || [ $? = 1 ]
    PYTHONPATH=$work/site "${arm[@]}" -m numbra "$subject" "$subject" --json >>arm.jsonl || [ $? = 1 ]
done
"$python" - <<'PYTHON'
import json, sys
pairs = [[json.loads(line) for line in lines] for lines in zip(open("here.jsonl"), open("arm.jsonl"), strict=True)]
differing = [a["file"] for a, b in pairs if any(a.get(key) != b.get(key) for key in ("number", "digits", "code"))]
gap = max(abs(a["confidence"] - b["confidence"]) for a, b in pairs)
print(f"{len(pairs) - len(differing)} of {len(pairs)} readings are the same; confidences differ by up to {gap:.1e}", *differing)
sys.exit(bool(differing) or not pairs)
PYTHON
