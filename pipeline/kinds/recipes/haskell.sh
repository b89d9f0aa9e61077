# Leaves a `ghc` that has GHC only compile, and then links as GHC did for a sample. For each link of its own, GHC
# compiles the same C `main` again and questions the linker, which takes as long as the link itself.
echo 'main = interact (show . sum . map read . words)' > /tmp/Sample.hs
packages=$(printf -- '-package %s ' array bytestring containers mtl stm text)

# A program that needs more than was kept fails the first link, and so does a wrong one. GHC then has the last word.
cat > ghc <<'END'
#!/bin/sh
ghc "$@" -no-link || exit
# A linker takes tens of megabytes in small pieces, which huge pages make quicker.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1
[ -f /tmp/ghc/Main.o ] && "$PREPARED/ld" "@$PREPARED/before" $(find /tmp/ghc -name '*.o') "$PREPARED"/ghc_*.o \
    "@$PREPARED/after" 2> /dev/null || exec ghc "$@" "-optl-B$PREPARED"
END

# This stands in for the linker. It keeps its arguments, and the objects that GHC has made for the link.
mkdir /tmp/recorder
cat > /tmp/recorder/ld <<'END'
#!/bin/sh
for word; do
    case $word in @*) cat "${word#@}" ;; *) printf '%s\n' "$word" ;; esac
done > /tmp/arguments
grep '/ghc_[0-9]*\.o$' /tmp/arguments | xargs -r cp -t .
exec ./ld "$@"
END
chmod +x ghc /tmp/recorder/ld
# Some builds of GHC ask for a linker by its full name.
for name in ld.lld ld.gold ld.bfd; do ln -s ld /tmp/recorder/$name; done

# Half of the sections that a link reads are ghc-prim's, for tuples of up to 62 parts. This keeps those of up to 15.
slim_down() {
    archive=$(find $(sed -n 's/^-L\(.*ghc-prim.*\)/\1/p' before) -name 'libHSghc-prim*[!p].a')
    # In a symbol, a tuple is spelled by its commas (z2cU), its bars (zb), or its size, as in Z16T.
    large='(z2cU|zb){15}|Z(1[6-9]|[2-9].)[HT]'
    nm -gP --defined-only "$archive" | sed -En "/$large/d; s/^(\w+) .*/-u \1/p" > /tmp/roots
    ld.bfd -r --gc-sections @/tmp/roots -o ghc_prim.o "$archive" && sed -i '/^-lHSghc-prim/d' after
}

works() {
    ghc -v0 $packages -optl-s -optl-fno-use-linker-plugin -optl-B/tmp/recorder -outputdir /tmp/ghc -o program \
        /tmp/Sample.hs || return
    # A program is not to load the C libraries of packages that it does not use.
    sed '/\/ghc_[0-9]*\.o$/d; /^-L\/tmp/d; s/^--no-as-needed$/--as-needed/' /tmp/arguments > /tmp/kept
    sed '/\/Main\.o$/,$d' /tmp/kept > before
    sed '1,/\/Main\.o$/d' /tmp/kept > after
    slim_down
    rm program && ./ld @before /tmp/ghc/Main.o ghc_*.o @after && [ "$(echo 1 2 | ./program)" = 3 ]
}

# `ld` becomes the quickest linker here that works with this GHC.
for name in ld.lld ld.gold ld.bfd; do
    linker=$(command -v $name) || continue
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$linker" > ld
    chmod +x ld
    works && rm program && exit
    rm -rf ghc_*.o program /tmp/ghc
done
rm -f ./*
