# shellcheck shell=bash
# What build-windows and build-portable share: static libraries made from Debian's sources and kept
# in a cache, a build of the player's part against them, and the checks of the result.
# The caller sets `host` (a GNU triplet) and `folder`, and is at the top of the source.
: "${host:?}" "${folder:?}"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/shipdiff
export CC=$host-gcc AR=$host-ar CFLAGS='-O2 -ffunction-sections -fdata-sections'
export MAKEFLAGS PKG_CONFIG_LIBDIR=$PWD/$folder/static
MAKEFLAGS=-sj$(nproc)
unset CPPFLAGS LDFLAGS LIBS PKG_CONFIG_PATH
most_bytes=5000000

fail() {
    echo "$0: $*" >&2
    exit 2
}

# Each make_NAME runs in Debian's source package NAME, and installs the library alone into $1.

configure_static() {
    ./configure --host="$host" --prefix="$1" --libdir="$1/lib" --disable-shared \
        --disable-dependency-tracking "${@:2}"
}

make_libsodium() {
    autoreconf -i
    # Fortifying and the stack protector would need a DLL of gcc's.
    configure_static "$1" --enable-minimal --disable-ssp CPPFLAGS=-D_FORTIFY_SOURCE=0
    make -C src/libsodium install
    make install-pkgconfigDATA
}

make_libxml2() {
    # The reader needs push, and the writer needs output. mingw-w64 has no iconv.
    local iconv=--with-iconv
    [[ $host != *mingw* ]] || iconv=--without-iconv
    autoreconf -i
    configure_static "$1" --with-minimum --with-reader --with-push --with-writer --with-output \
        --with-tree --with-threads --with-iso8859x "$iconv" --without-icu --without-zlib \
        --without-lzma --without-python
    make install-libLTLIBRARIES install-pkgconfigDATA
    make -C include install
}

make_libzstd() {
    make -C lib install-static install-includes install-pc PREFIX="$1" \
        ZSTD_LEGACY_SUPPORT=0 ZSTD_LIB_DICTBUILDER=0 ZSTD_LIB_DEPRECATED=0
}

make_lz4() {
    make -C lib install PREFIX="$1" BUILD_SHARED=no
}

make_nettle() {
    # A fat build chooses its assembly, such as that for SHA-NI, by the processor that it runs on.
    configure_static "$1" --enable-fat --disable-public-key --disable-openssl \
        --disable-documentation CC_FOR_BUILD=cc
    make libnettle.a
    make install-static install-headers install-pkgconfig
}

make_utf8proc() {
    make libutf8proc.a libutf8proc.pc prefix="$1" UTF8PROC_DEFINES=-DUTF8PROC_STATIC
    install -D -m 644 -t "$1/include" utf8proc.h
    install -D -m 644 -t "$1/lib" libutf8proc.a
    install -D -m 644 -t "$1/lib/pkgconfig" libutf8proc.pc
}

make_xz-utils() {
    configure_static "$1" --disable-nls --disable-threads --disable-lzip-decoder \
        --enable-encoders=lzma1 --enable-decoders=lzma1,lzma2 --enable-checks=crc32
    make -C src/liblzma install
}

# Runs apt-get or apt-cache with the sources list $2, and leaves the machine's own lists alone.
own_apt() {
    "$1" -o Dir::Etc::SourceList="$2" -o Dir::Etc::SourceParts=- -o Dir::Cache="$cache/apt" \
        -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache::pkgcache= \
        -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User="$(id -un)" "${@:3}"
}

# Once a day, lists the sources of the archives from which this machine takes its packages.
update_source_lists() (
    mkdir -p "$cache/apt/lists/partial"
    cd "$cache/apt" || exit
    exec 9>lock
    flock 9
    [ -z "$(find . -maxdepth 1 -name updated -mtime 0)" ] || exit 0
    # shellcheck disable=SC2016 # apt expands the fields.
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Component: main' | sort -u >sources.new
    mv sources.new sources.list
    # An archive that cannot be reached need not be one that is needed.
    if own_apt apt-get "$PWD/sources.list" -qq update --error-on=any; then touch updated; fi
)

# Prints "VERSION SUITE" for each source of the package $1, newest first.
offers() {
    own_apt apt-cache "$cache/apt/sources.list" madison "$1" |
        awk '$NF == "Sources" { sub("/main$", "", $6); print $3, $6 }' | sort -rV
}

# Unpacks version $2 of the package $1, from the suite $3, into the empty folder $4.
fetch_source() (
    cd "$4" && grep -F " $3 " "$cache/apt/sources.list" >sources.list &&
        own_apt apt-get "$PWD/sources.list" -qq source --only-source "$1=$2"
)

# Makes sure that the cache has the library $1, and links its files into $folder/static.
provide_library() (
    local name=$1 version suite key prefix log=$cache/$host/$1.log
    exec 9>"$cache/$host/$name.lock"
    flock 9
    : >"$log"
    # An archive may list a revision whose files it does not have.
    while read -r -u 8 version suite; do
        key=$({ declare -f "make_$name" configure_static; $CC --version; echo "$CFLAGS $version"; } |
            sha256sum)
        prefix=$cache/$host/$name-${key:0:16}
        if [ ! -e "$prefix/complete" ]; then
            rm -rf "$prefix"
            mkdir -p "$prefix/work"
            if ! fetch_source "$name" "$version" "$suite" "$prefix/work" >>"$log" 2>&1; then
                echo "The source of $name $version cannot be had from $suite."
                rm -rf "$prefix"
                continue
            fi
            echo "Building $name $version for $host."
            trap 'tail -n 20 "$log"; fail "$name did not build; see $log"' EXIT
            (
                cd "$prefix/work/$name"-*/ || exit
                "make_$name" "$prefix"
            ) >>"$log" 2>&1
            trap - EXIT
            rm -rf "$prefix/work" "$prefix"/lib/*.la
            echo "$name $version" >"$prefix/complete"
        fi
        ln -s "$prefix"/lib/pkgconfig/*.pc "$prefix"/lib/*.a "$folder/static"
        exit 0
    done 8< <(offers "$name")
    fail "apt-get source cannot get $name; see $log"
)

# Starts $folder/static afresh, with the libraries of the source packages named.
provide_libraries() {
    local name job jobs=() status=0
    rm -rf "$folder/static"
    mkdir -p "$folder/static" "$cache/$host"
    update_source_lists
    for name; do
        provide_library "$name" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job" || status=2; done
    return $status
}

# The linker looks in $folder/static first, so it takes these archives and not their shared kin.
prefer_archives() {
    local name
    for name; do ln -s "$($CC -print-file-name="lib$name.a")" "$folder/static"; done
}

# Configures the player's part with the arguments given, afresh if they or the libraries changed.
configure_player() {
    local arguments=(--quiet --host="$host" --disable-studio CC="$CC" AR="$AR" CFLAGS="$CFLAGS"
        PKG_CONFIG='pkg-config --static' PKG_CONFIG_LIBDIR="$PKG_CONFIG_LIBDIR"
        LDFLAGS="-L$PWD/$folder/static -Wl,--gc-sections,--strip-all" "$@")
    local state
    state=$(echo "${arguments[@]}" && readlink "$folder"/static/*)
    [ "$state" != "$(cat "$folder/configured" 2>/dev/null)" ] || return 0
    flock . autoreconf -i
    find "$folder" -mindepth 1 -maxdepth 1 ! -name static -exec rm -rf {} +
    (cd "$folder" && ../configure "${arguments[@]}")
    echo "$state" >"$folder/configured"
}

# Fails unless $1 is small enough, and all the libraries that it loads match the pattern $2.
check_program() {
    local size others
    size=$(stat -c %s "$1")
    [ "$size" -lt $most_bytes ] || fail "$1 has $size bytes; the limit is $most_bytes"
    others=$("$host-objdump" -p "$1" |
        awk -v own="^($2)\$" '/^[ \t]*(NEEDED|DLL Name:)/ && tolower($NF) !~ own { print $NF }')
    [ -z "$others" ] || fail "$1 needs ${others//$'\n'/, }"
}
