# The end of both launchers. They have set $java, and $home to the folder that holds lib/.

# In the C locale Java garbles arguments and file names that are not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) export LC_ALL=C.UTF-8 ;;
esac

terminal=false
[ ! -t 2 ] || terminal=true

# Upkeep's threads give way to queries, but on Linux Java ignores priorities unless it is told not
# to. It then warns that it may be unable to raise any, which the two zeros make needless.
priorities=
if [ "${1:-}" = serve ] && [ "$(uname)" = Linux ]; then
  priorities="-XX:ThreadPriorityPolicy=1 -XX:-PrintWarnings -XX:JavaPriority1_To_OSPriority=15
    -XX:JavaPriority9_To_OSPriority=0 -XX:JavaPriority10_To_OSPriority=0"
fi

# Loading classes takes most of a short command's time, so Java maps them from an archive. That
# fits only one JDK and these very jars. Java checks this too, and starts without one that does not.
archive=$home/class-data/$(ls -lLin "$(command -v "$java")" "$home"/lib/*.jar | cksum | tr ' ' -).jsa

# An archive that could not be made stays empty, so that no later command tries again.
make_archive() (
  { mkdir -p "$home/class-data" && work=$(mktemp -d "$home/class-data/work.XXXXXX"); } 2>/dev/null ||
    exit 0
  trap 'rm -rf "$work"' EXIT
  trap 'rm -f "$archive"; exit 130' INT TERM
  [ "$terminal" = false ] || echo "Preparing a quicker start, once..." >&2
  find "$home/class-data" -name '*.jsa' -exec rm -f {} + 2>/dev/null
  : >"$archive"
  {
    "$java" -XX:TieredStopAtLevel=1 "-XX:DumpLoadedClassList=$work/classes" -cp "$home/lib/*" \
      -Dguice_bytecode_gen_option=DISABLED dev.lakeplan.distribution.cli.TrainingRun "$work" &&
      echo dev/lakeplan/distribution/Main >>"$work/classes" &&
      "$java" -Xshare:dump "-XX:SharedClassListFile=$work/classes" \
        "-XX:SharedArchiveFile=$work/archive" -cp "$home/lib/*" &&
      mv -f "$work/archive" "$archive"
  } </dev/null >/dev/null 2>&1
)

# A server uses an archive, but does not wait for one. The user's own choice of sharing stands.
sharing=true
case ${JAVA_OPTS:-} in
  *-Xshare* | *SharedArchiveFile*) sharing=false ;;
  *) [ -e "$archive" ] || [ "${1:-}" = serve ] || make_archive || true ;;
esac

set -- -cp "$home/lib/*" dev.lakeplan.distribution.Main "$@"
set -f # JAVA_OPTS is split into words, which are not patterns.
# shellcheck disable=SC2086
set -- $priorities ${JAVA_OPTS:-} "$@"
if [ "$sharing" = true ] && [ -s "$archive" ]; then
  set -- "-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off' "$@"
fi
exec "$java" --enable-native-access=ALL-UNNAMED "-Dlakeplan.command=$0" \
  "-Dlakeplan.terminal=$terminal" "$@"
