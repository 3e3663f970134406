#!/usr/bin/env bash
# Links a DLL for Rust's MSVC target without Microsoft's SDK.
#
# MinGW-w64 supplies the import libraries and the start-up code. The DLL uses the same runtime as one from MSVC:
# ucrtbase.dll and vcruntime140.dll.
set -euo pipefail
mingw=/usr/x86_64-w64-mingw32/lib

arguments=()
for argument; do
    case $argument in
    -flavor | link | legacy_stdio_definitions.lib) ;;
    */*) arguments+=("$argument") ;;
    *.lib) arguments+=("lib${argument%.lib}.a") ;;
    *) arguments+=("$argument") ;;
    esac
done
# MSVC's names for MinGW's symbols. The last two only have to exist: a marker, and a vtable that is never called.
aliases=(__chkstk=___chkstk_ms __image_base__=__ImageBase _fltused=__ImageBase '??_7type_info@@6B@=__ImageBase')

exec lld-link "${arguments[@]}" -lldmingw /nodefaultlib /libpath:$mingw /entry:DllMainCRTStartup \
    $mingw/dllcrt2.o libmingw32.a "$VCRUNTIME_LIB" libucrt.a libmingwex.a libkernel32.a \
    "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)" "${aliases[@]/#//alternatename:}"
