# Sourced by the checks beside it. They go on in $work, a folder that is removed at their end.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# pack_and_unpack BUILD_FOLDER fills archive/ and debian/, and the package's own data go to control/.
pack_and_unpack() {
  (umask 077 && cpack --config "$1/CPackConfig.cmake" -B packages)
  mkdir archive debian control
  tar -xf packages/odestep-*.tar.gz -C archive --strip-components=1
  cmake -E tar xf packages/odestep_*.deb
  tar -xf data.tar.gz -C debian
  tar -xf control.tar.gz -C control
  if tar -tvf data.tar.gz | grep -v '^.\{7\}r'; then
    echo "Only root could read these." >&2
    return 1
  fi
}

# expect_field NAME PATTERN
expect_field() {
  grep -xE "$1: $2" control/control && return
  echo "The Debian package should have \"$1: $2\":" >&2
  cat control/control >&2
  return 1
}
