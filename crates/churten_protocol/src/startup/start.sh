# Starts the agent. A shell reads this from its input, after assignments to:
#   marker    what begins each line meant for the other end
#   running   an agent that is on this host already, or nothing
#   cache     the directory in which to keep the agent between runs, or nothing
#   size      the agent's length, and packed_size its length in gzip's format, or nothing
#   checksum  what cksum says of it, or nothing
#   name      its name in the cache
# Only POSIX sh and what BusyBox also has may be used.

is_intact() {
    [ -z "$checksum" ] || ! command -v cksum >/dev/null || [ "$(cksum <"$1")" = "$checksum $size" ]
}

# Finds room for the agent in the directory $1, on a file system that lets it be executed.
reserve() {
    new=$(mktemp "$1/churten-agent.XXXXXX") || return
    chmod 700 "$new" && [ -x "$new" ] && head -c "$size" /dev/zero >"$new" && return
    rm -f "$new"
    new=
    return 1
}

# Over a slow link, megabytes are still on their way when the other end has written the last. It hears an empty line
# each second, unless the file has not grown for a minute.
show_progress() {
    idle=0 before=
    while [ $idle -lt 60 ] && sleep 1 >/dev/null && now=$(wc -c <"$new"); do
        if [ "$now" = "$before" ]; then idle=$((idle + 1)); else idle=0; fi
        before=$now
        echo
    done
}

receive() {
    progress=
    if [ -z "$running" ]; then
        show_progress 2>/dev/null &
        progress=$!
    fi
    if [ -n "$packed_size" ] && command -v gzip >/dev/null; then
        echo "$marker:send packed $name"
        head -c "$packed_size" | gzip -dc >"$new"
    else
        echo "$marker:send $name"
        head -c "$size" >"$new"
    fi
    status=$?
    [ -z "$progress" ] || { kill $progress; wait $progress; } 2>/dev/null
    [ $status = 0 ] && is_intact "$new" && return
    echo "$marker:unfit the agent did not arrive whole"
    exit 1
}

[ -x "$running" ] && exec "$running" serve "$marker"

new=
trap 'rm -f "$new"' EXIT
trap 'exit 1' HUP INT PIPE TERM

if [ -n "$cache" ]; then
    agent=$cache/$name
    [ -d "$cache" ] || (umask 077 && mkdir -p "$cache") 2>/dev/null
    if [ -O "$cache" ] && [ ! -L "$cache" ] && chmod 700 "$cache" 2>/dev/null; then
        [ -O "$agent" ] && [ -x "$agent" ] && is_intact "$agent" && exec "$agent" serve "$marker"
        if reserve "$cache" 2>/dev/null; then
            find "$cache" -type f -mtime +30 -exec rm -f {} + 2>/dev/null
            receive
            # The directory keeps others out. A become user may be given a link to the file.
            chmod 755 "$new"
            mv -f "$new" "$agent" && exec "$agent" serve "$marker"
            exec "$new" serve "$marker" "$new"
        fi
    fi
fi

for directory in /var/tmp /tmp /dev/shm; do
    reserve "$directory" 2>/dev/null && receive && exec "$new" serve "$marker" "$new"
done
echo "$marker:unfit there is no directory with room in which programs may be executed"
exit 1
