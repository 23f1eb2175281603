#!/usr/bin/env bash
# Builds a real Windows Python that runs under Wine, and installs this checkout into it with its Windows wheels.
#
#     tests/windows/install.sh FOLDER      # run it again after each change
#     FOLDER/python -m numbra --version    # a path such as /photos/a.png is Z:/photos/a.png there
set -euo pipefail
folder=$(realpath -m "$1")
checkout=$(realpath "$(dirname "$0")/../..")
pip=("${PYTHON:-python3}" -m pip --quiet)

for program in wine x86_64-w64-mingw32-ld micromamba; do
    if ! command -v "$program" >/dev/null; then
        echo "$program is missing. Install micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64." >&2
        exit 2
    fi
done

if [ ! -e "$folder/env/python.exe" ]; then
    micromamba create --quiet --yes --prefix "$folder/env" --platform win-64 --channel conda-forge python=3.11
fi

# Wine 8 lacks the one function that wheels built with Rust take from this library.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$folder/prng.def"
x86_64-w64-mingw32-ld --shared -e 0 "$folder/prng.def" -o "$folder/env/bcryptprimitives.dll"

# NumPy needs Microsoft's own C runtime, which the environment has.
cat > "$folder/python" <<LAUNCHER
#!/bin/sh
export LC_ALL=C.UTF-8 WINEDEBUG=-all WINEPREFIX="$folder/wine" WINEDLLOVERRIDES='ucrtbase=n,b;winedbg.exe=d'
exec wine "$folder/env/python.exe" "\$@"
LAUNCHER
chmod +x "$folder/python"

# The wheel is built from a copy, as setuptools would leave files in the checkout, and reuse stale ones.
rm -rf "$folder/source" "$folder/wheel"
mkdir "$folder/source"
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --ignore-failed-read -T - -c | tar -C "$folder/source" -x
"${pip[@]}" wheel --no-deps --wheel-dir "$folder/wheel" "$folder/source"
wheel=$(echo "$folder"/wheel/*.whl)

install=("${pip[@]}" install --no-warn-conflicts --upgrade --only-binary=:all: --target "$folder/env/Lib/site-packages")
install+=(--platform win_amd64 --python-version 3.11)
if ! cmp --silent "$checkout/pyproject.toml" "$folder/installed.toml"; then
    # pip judges environment markers by this computer, so the packages that only Windows needs are named.
    "${install[@]}" "$wheel" colorama tzdata
    cp "$checkout/pyproject.toml" "$folder/installed.toml"
else
    "${install[@]}" --no-deps "$wheel"
fi
